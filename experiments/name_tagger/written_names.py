"""Model-written names, for the origins that Faker lacks, has few of, or has only in another script.

Each origin has women's first names, men's first names and surnames.
"""

WRITTEN = {
    "black_american": (
        """Aaliyah Aiyana Alexus Amiyah Aniya Aniyah Ashanti Ayanna Breonna Chandra Chanel Chantel Charisse Cherelle
        Danesha Dasia Deja Demetria Denisha Deondra Eboni Ebony Felisha Iesha Imani Jada Jakayla Jalisa Jamesha Jamiya
        Janae Janelle Janiya Janiyah Kamiyah Kanisha Keisha Kenisha Kenyatta Keyana Keyonna Kiana Kiara Kierra Kimora
        Kizzy Ladonna Lakeisha Lakendra Lakesha Lakisha Laquisha Laquita Lashanda Lashawn Lashonda Latanya Latasha
        Latisha Latonya Latoya Latrice Lawanda Makayla Marquita Mikayla Monique Myesha Nakia Nakisha Nia Nyasia Octavia
        Porsha Quanisha Rasheeda Renita Saniya Saniyah Shameka Shamika Shanae Shanelle Shanequa Shanice Shanika
        Shaniqua Shanita Shaniya Shante Shantel Shaquana Shaquita Sharonda Shawanda Shawnta Shemika Sherika Takisha
        Tameka Tamia Tamika Taneisha Tanesha Tanisha Taniya Tasha Tawanda Tawanna Tenisha Tiana Tiara Tierra Tomeka
        Towanda Tyesha Tyra Yolonda Zakiya Zaniyah Zariah""",
        """Alphonso Amari Antoine Antwan Antwon Cedric Cleveland Cordell Cornell Daquan Darius Darnell Darrius Dashawn
        Davion Davon DeAngelo DeShawn Deandre Dedrick Demarco Demarcus Demario Demetrius Demond Denzel Deon Deonte
        Devante Devonte Dion Donnell Dontae Donte Dontrell Durell Hakeem Jabari Jalen Jamaal Jamar Jamarcus Jamari
        Jamel Jaquan Jarvis Javion Javon Javonte Jaylen Jaylon Jerell Jermaine Jerrod Kadeem Kareem Keenan Kendrick
        Keon Keshawn Keyon Keyshawn Kwame Ladarius Lamar Lamont Laquan Laron Latrell Lavar Lavon Leroy Malik Marquel
        Marquis Marquise Montel Montrell Odell Omari Quentin Quincy Quinton Raekwon Raheem Rashad Rashawn Rasheed
        Rayshawn Reginald Roderick Roosevelt Shamar Shaquille Tavares Tavon Terrance Terrell Tevin Travon Trayvon
        Tremaine Trevon Tyquan Tyree Tyreek Tyrell Tyrese Tyron Tyrone Tyshawn Zaire""",
        """Alston Artis Banks Baptiste Batiste Battle Bellamy Belton Bethea Blount Bolden Booker Boykin Braxton
        Broadnax Brockington Byrd Calloway Charles Chisolm Coleman Crenshaw Cuffee Dabney Dawkins Diggs Dorsey Drayton
        Dukes Epps Faison Felder Francois Frazier Freeman Gadsden Gaines Gaither Gathers Glover Grier Hairston Hampton
        Harris Hawkins Heyward Hinton Holloway Jackson Jefferson Jenkins Joseph Joyner Lockett Mack Manigault
        Mayweather McCray McNair Merriweather Mickens Mims Mobley Mosley Muldrow Pettiford Pettway Pierre Pinckney
        Poindexter Randle Rivers Robinson Rucker Ruffin Sapp Simmons Singleton Smalls Spruill Stallworth Stokes Tolbert
        Toliver Toussaint Washington Weatherspoon Whitfield Wiggins Williams Winfield Witherspoon Womack Woodson""",
    ),
    "east_asian": (
        """Aiko Akiko Ayaka Ayumi Bich Chunhua Diep Emiko Eun-young Eunji Eunjung Fang Guiying Haeun Hanh Haruka Hitomi
        Hoa Hong Huimin Huong Huyen Hye-won Hyejin Ji-yeon Jiayi Jieun Jingyi Jiyoung Kaori Keiko Kumiko Lan Lanying
        Lijuan Lili Ling Linh Mai Mayumi Megumi Mei Meiling Mengqi Mi-kyung Michiko Minji Misaki Misook Naoko Ngoc
        Nhung Noriko Phuong Qian Sachiko Sakura Satomi Seoyeon Shufen Shuying Soo-jin Soyeon Sun-hee Thao Thuy Tingting
        Tomoko Trang Trinh Tuyet Uyen Wenjing Xiaohong Xiaoling Xiaomei Xiaoyan Xinyi Xiulan Xiuying Yanling Yating
        Yeji Yen Ying Yoko Yoshiko Yuka Yuko Yumi Yuna Yuting Zihan""",
        """Akira Bao Bo Byung-ho Cheng Cuong Daiki Daisuke Dat Dong-wook Donghyun Duc Dung Duy Feng Gang Guoqiang Hao
        Haoran Haruto Hideki Hieu Hiroshi Huy Hyunwoo Ichiro Jae-sung Jaehyun Jian Jianguo Jianhua Jianjun Jihoon
        Jinwoo Joon-ho Junjie Junseo Kazuki Kazuo Kenji Kenta Khoa Kiet Koji Lei Masahiro Masato Min-jun Ming Minh
        Minho Nam Naoki Osamu Peng Phong Phuc Qiang Quang Ryota Sang-hoon Satoshi Seung-woo Shinji Shota Sung-min
        Sungho Taeyang Takashi Takeshi Takumi Tao Tetsuya Thang Toan Trung Tuan Vinh Weidong Weiming Xiaodong Xiaogang
        Yong Young-chul Yuhang Yusuke Zhigang Zhiqiang Zhiwei""",
        """Abe Ahn Bae Bui Cai Cao Chan Chang Chen Cheung Cho Choi Chow Chung Dang Deng Dinh Duong Endo Fujita Gao Guo
        Han Hayashi Ho Hoang Hsu Hu Huang Huynh Hwang Inoue Ishikawa Ito Jang Jeong Jiang Jung Kang Kato Kim Kimura
        Kobayashi Kwon Lam Lau Le Leung Li Liang Lim Lin Liu Lu Luo Matsumoto Mori Nakamura Ng Ngo Nguyen Park Pham
        Phan Saito Sasaki Sato Seo Shimizu Shin Suzuki Takahashi Tanaka Tang Tran Truong Tsai Vang Vo Vu Wang Watanabe
        Wong Wu Xie Xiong Xu Yamada Yamamoto Yang Yoon Yoshida Yu Zhang Zhao Zheng Zhou Zhu""",
    ),
    "south_asian": (
        """Aarti Aditi Aishwarya Amrita Ananya Anjali Anusha Aparna Archana Bhavna Deepa Deepika Divya Gayatri Geeta
        Gurleen Harleen Indira Ishita Jaya Jyoti Kavita Kavya Keerthi Lakshmi Lalita Madhuri Mahnoor Malini Manisha
        Meena Meenakshi Meera Mehwish Nandini Nasreen Neha Nidhi Nisha Nusrat Padma Pallavi Parvati Pooja Poonam Preeti
        Priya Priyanka Radha Radhika Rashmi Rekha Ritu Rubina Rukhsana Sadia Sangeeta Sapna Sarita Seema Shabana
        Shalini Sharmin Shazia Shilpa Shreya Shruti Shweta Simran Smita Sneha Sonali Sudha Sujata Sunita Sushma Swati
        Tahmina Tanvi Uma Usha Vandana Varsha Vidya""",
        """Aarav Abhishek Aditya Ajay Akash Amit Anand Anil Ankit Arjun Arun Arvind Ashish Ashok Balaji Deepak Dinesh
        Ganesh Gaurav Girish Gopal Harish Harjit Imran Irfan Jagdish Kamran Karthik Mahesh Manish Manoj Mohan Mukesh
        Naveen Nikhil Nitin Pankaj Pradeep Prakash Pranav Prashant Praveen Rahul Raj Rajesh Rajiv Rakesh Ramesh Ravi
        Rizwan Rohan Rohit Sachin Sandeep Sanjay Satish Shahid Shoaib Siddharth Srinivas Subhash Sumit Sunil Suresh
        Tanvir Tarun Usman Varun Venkat Vijay Vikas Vikram Vinay Vinod Vishal Vivek Waqar Yash Yogesh Zeeshan""",
        """Acharya Agarwal Ahuja Akhtar Arora Bajaj Banerjee Begum Bhandari Bhatt Bhattacharya Bose Chakraborty
        Chatterjee Chaudhary Chauhan Chopra Chowdhury Das Desai Deshpande Dhillon Dutta Ghosh Goswami Gupta Haque Hegde
        Hossain Iqbal Iyer Jain Jayasuriya Joshi Kapoor Kaur Khan Khanna Kohli Krishnan Kulkarni Kumar Mahajan Malhotra
        Mehta Menon Mishra Mohanty Mukherjee Naidu Nair Narayanan Pandey Parekh Patel Pathak Perera Pillai Qureshi
        Rahman Rajan Ramachandran Rao Reddy Sandhu Saxena Sengupta Sethi Shah Sharma Shetty Shrestha Shukla Siddiqui
        Singh Sinha Srinivasan Subramanian Thakur Thapa Tiwari Trivedi Uddin Venkatesan Verma Yadav""",
    ),
    "middle_eastern": (
        """Abeer Afaf Aisha Alia Amal Amina Amira Arwa Asma Ayşe Azadeh Basma Bushra Büşra Dalal Dalia Dima Doaa Ebru
        Elham Elif Eman Emine Esra Fadia Farah Farida Fatemeh Fatima Fatma Ghada Habiba Hadeel Hala Hanan Hatice Hayat
        Heba Hoda Huda Jamila Karima Khadija Laila Lamia Latifa Layla Leila Lubna Maha Mahsa Malak Manal Mariam Marwa
        Maryam Maysoon Merve Mina Muna Nabila Nada Nadia Najwa Narges Nasrin Nawal Niloufar Noor Noura Parisa Rana
        Rania Rasha Reem Rima Roya Sahar Salma Salwa Samar Samia Samira Sawsan Shirin Soraya Suha Wafa Yasmin Zahra
        Zainab Zeynep Özlem""",
        """Abbas Abdul Abdullah Abdulrahman Adel Adnan Ahmad Ahmed Ahmet Ali Alireza Amir Amr Anwar Arash Ashraf Ayman
        Babak Bashir Bassam Behnam Bilal Burak Dariush Emre Fadi Fahad Faisal Farhad Farid Ghassan Hakan Hamid Hamza
        Hani Hassan Hisham Hossein Hussein Hüseyin Ibrahim Ismail Jamal Karim Kemal Khaled Khalid Khalil Mahmoud Majid
        Marwan Mehdi Mehmet Mohamad Mohamed Mohammad Mohammed Mohsen Muhammad Murat Mustafa Nabil Nasser Navid Omar
        Orhan Osman Payam Rami Rashid Reza Saad Saeed Salah Saleh Salim Saman Sami Samir Serkan Sharif Tamer Tarek
        Tariq Wael Walid Yahya Yasser Youssef Yusuf Zaid Ziad""",
        """Abadi Abboud Abdallah Abdelrahman Ahmadi Ahmed Al-Farsi Al-Harbi Al-Hashimi Al-Masri Al-Rashid Alami Ali
        Amin Ansari Arslan Awad Aydin Aziz Bakr Barakat Darwish Demir Doğan Ebrahimi El-Sayed Fakhoury Farouk Fawaz
        Ghanem Ghorbani Habib Haddad Hamdan Hammoud Hashemi Hijazi Hosseini Hussain Issa Jaber Jafari Kanaan Karimi
        Kassem Kaya Kazemi Khalifa Khatib Khoury Maalouf Mansour Moradi Mousavi Najjar Nassar Odeh Othman Qasim Rahimi
        Ramadan Rezaei Sabbagh Sadeghi Salem Shaheen Shami Shirazi Suleiman Taha Tehrani Yassin Yildiz Yilmaz Younis
        Zaki Çelik Özdemir Öztürk Şahin""",
    ),
    "african": (
        """Abeba Abena Adaeze Adwoa Afua Akinyi Akosua Almaz Aminata Atieno Awa Bukola Chiamaka Chipo Efua Fatou
        Fatoumata Folake Funmilayo Hirut Hodan Ifeoma Kadiatou Lerato Lindiwe Makena Mariama Meseret Nafula Nakato
        Naledi Ngozi Njeri Nkechi Nyambura Palesa Rudo Sagal Selam Tigist Tsitsi Wambui Wanjiku Wanjiru Yaa Yewande
        Zawadi""",
        """Abdi Abdoulaye Abebe Amadou Babacar Babatunde Baraka Bekele Bongani Cheikh Chinedu Chukwuemeka Dawit Emeka
        Farai Getachew Haile Ibrahima Ikenna Juma Kamau Kipchoge Kofi Kojo Kwabena Kwaku Kwesi Mamadou Modibo Moussa
        Njoroge Obinna Odhiambo Olumide Oluwaseun Ousmane Sekou Sipho Tafadzwa Tesfaye Thabo Tunde Yaw Yohannes""",
        """Addo Adeyemi Agyemang Alemu Amoah Appiah Asante Balogun Banda Boateng Camara Cisse Coulibaly Diallo Diop
        Dlamini Eze Gebre Girma Kamara Kariuki Keita Khumalo Kimani Koroma Mahlangu Mensah Mokoena Molefe Moyo Mutua
        Mwangi Ncube Ndiaye Ndlovu Nkosi Nwosu Ochieng Okafor Okeke Okonkwo Omondi Osei Otieno Owusu Phiri Sesay
        Sibanda Sithole Tadesse Toure Traore Warsame Zulu""",
    ),
    "european": (
        """Anastasia Annika Astrid Birgit Despina Ekaterina Eleni Galina Gudrun Heike Ingrid Irina Katerina Katrin
        Ksenia Larisa Ludmila Milica Nadezhda Oksana Olena Olga Sabine Sigrid Svetlana Tatiana Ursula Yelena Yulia""",
        """Aleksandr Alexei Anatoly Andrei Boris Dieter Dimitris Dmitri Dragan Gunnar Hans Igor Jürgen Klaus Kostas
        Lars Mikhail Nikolai Nikos Oleg Pavel Sergei Stavros Sven Uwe Vladimir Wolfgang Yuri Zoran""",
        """Antoniou Bondarenko Boyko Georgiou Horvat Ionescu Jovanović Kovac Kovalenko Kowalczyk Kravchuk Mazur Melnyk
        Nikolaou Nowak Petrović Popescu Shevchenko Tkachenko Woźniak Wójcik""",
    ),
    "hispanic": (
        """Adriana Alejandra Ana Guadalupe Isabel Maria Marisol Rosa""",
        """Carlos Hector Javier Jesus Jorge Jose Juan Luis Manuel Mario Miguel Oscar Ricardo""",
        """Castro Chavez Cruz Diaz Flores Garcia Gomez Gonzales Gonzalez Gutierrez Hernandez Jimenez Lopez Martinez
        Mendoza Morales Ortiz Perez Ramirez Ramos Reyes Rivera Rodriguez Ruiz Sanchez Torres Vasquez""",
    ),
}

# Rarer names, to test a mask with. Any that one of the other lists has is dropped.
UNLISTED = {
    "white_american": (
        """Adalynne Braelynn Corliss Emmaline Hadleigh Kinsleigh Larkyn Marabeth Merrilee Oaklynn Paisleigh Raelene
        Rosalee Tinsley Wrenna Maybeth Annalee Brinley""",
        """Beckham Bridger Brantley Coltrane Creighton Dashiell Huxley Kolton Langdon Ledger Stetson Thatcher Tripp
        Whitaker Wylder Brogden Paxton Ridge""",
        """Applewhite Birdsall Brackenridge Cogswell Dunleavy Eastabrook Fairweather Goodenough Hollingshead
        Kittredge Lindquist Loomis Ormsbee Pettibone Rasmusson Stoltzfus Thistlewood Winterbottom""",
    ),
    "black_american": (
        """Chaniqua Daijah Deasia Jamilla Jazmyne Keyanna Lashay Latavia Marneisha Nykeria Quiana Rashonda Shalonda
        Tanaysha Tyonna Zykeria Jakiya Shontel""",
        """Dajuan Damarion Dequan Deontay Jacorey Jamarion Jaquez Keontae Ladarrius Marquell Quantavius Rodrell
        Tayshaun Trevion Tyrique Zykeem Javaris Kentrell""",
        """Boatwright Bridgeforth Broadwater Cheeseboro Crumpton Fluellen Gholston Goodloe Honeyblue Killebrew
        Lampkin McClendon Pettaway Sledge Threadgill Weatherspoon Winbush Witherspoon""",
    ),
    "hispanic": (
        """Anayeli Briseida Dayanara Eréndira Idalmis Itzayana Marisleysis Migdalia Nereyda Xiadani Yaretzi Yamileth
        Yunieska Zuleyka Yaritza Odalis Yanelis Mayte""",
        """Adalid Anselmito Cuitláhuac Eleazar Filemón Geovanny Huberto Leovigildo Nicandro Osniel Tonatiuh Wilfrido
        Yandel Yosvani Yunior Yoandri Osmany Yadiel""",
        """Altagracia Barrenechea Bobadilla Buenrostro Cienfuegos Covarrubias Echazabal Hinostroza Irizarry Maisonet
        Quispe Rivadeneira Santistevan Ticona Verastegui Xicotencatl Zamarripa Huamán""",
    ),
    "east_asian": (
        """Chaewon Eunbyeol Haeun Huifen Jingyi Kazuha Meirong Nanako Qiaolian Ruoxi Sayuri Seulgi Shufen Tsubaki
        Xiaoqing Yuetong Nayeon Wanru""",
        """Boqin Byungho Daisuke Dongwook Guangming Haoran Jianhong Kazunori Masanobu Qiangsheng Sangwoo Shunsuke
        Taeyang Weizhong Xuefeng Zhenyu Gwangsu Ryunosuke""",
        """Akiyoshi Dongfang Hirabayashi Huangfu Hwangbo Kurosawa Morishita Namgung Seonu Shangguan Situ Takayanagi
        Tsukamoto Wakabayashi Yanagisawa Zhuge Gongsun Kuwabara""",
    ),
    "south_asian": (
        """Anindita Bhagyashree Debolina Gunjan Harsimrat Kanimozhi Madhurima Mrinalini Nilanjana Paramita
        Rajeshwari Sharmistha Sravanthi Tejaswini Thilini Vaishnavi Moumita Poonkodi""",
        """Abhiroop Bhalchandra Chiranjeevi Debashis Gurkirat Hrishikesh Jagadeesh Kaustubh Muthukumar Nachiket
        Prosenjit Raghavendra Sabyasachi Tharindu Venkatesh Yashwanth Saptarshi Srikanth""",
        """Adusumilli Bandyopadhyay Chakraborti Dharmadhikari Gopalakrishnan Hazarika Jayawardena Kulshreshtha
        Mahapatra Nadkarni Padmanabhan Rajagopalan Sahasrabuddhe Thirunavukkarasu Vaidyanathan Wickramasinghe
        Yalamanchili""",
    ),
    "middle_eastern": (
        """Afsaneh Buthaina Dalal Fereshteh Ghaida Golnaz Intisar Jumana Khulood Lujain Mahnaz Nawal Raghad Shaimaa
        Taghreed Wijdan Sawsan Tahani""",
        """Abdulrazzaq Ardeshir Behrouz Fawwaz Ghassan Hudhaifa Jamshid Kourosh Muhannad Mutasim Nawaf Qusay Siavash
        Thamer Wadih Zuhair Muayyad Obaida""",
        """Abdelmoneim Alsubaie Barghouti Daneshvar Esfandiari Fakhoury Ghorbanpour Hourani Jaberi Khorasani Maalouf
        Nabulsi Qaddoumi Sabbagh Tabatabai Zahrani Shammari Kanafani""",
    ),
    "african": (
        """Abrehet Adjoavi Chipo Fadumo Hodan Lindokuhle Makeda Mwajuma Nakato Ndeye Nyaradzo Oluwadamilola Rutendo
        Tigist Tsholofelo Yordanos Sokhna Refilwe""",
        """Abdirahman Alemayehu Boubacar Chukwudalu Farai Getachew Kagiso Mamadou Munyaradzi Ousmane Sekou Tafadzwa
        Tesfaye Tshepo Wasswa Yohannes Modibo Tendai""",
        """Abegunde Chigumba Coulibaly Diakite Gebremariam Haileselassie Kagame Mapfumo Mokgadi Mutasa Ndiaye
        Nkurunziza Ouedraogo Sankara Ssemakula Tshabangu Warsame Woldemichael""",
    ),
    "european": (
        """Aurelija Bogumiła Dobromira Eeltje Fiorenza Gudveig Hildegunn Ilinca Jorunn Ludivine Mechtild Radoslava
        Sunniva Tuulikki Wiebke Zdravka Solène Ortensia""",
        """Aurimas Bogumił Dragutin Eskild Fiorenzo Gaëtan Hallvard Ionuț Joachym Lubomír Maarten Przemko Sverre
        Tancredi Volkmar Zvonko Szczepan Wojtek""",
        """Bergqvist Brzeziński Castagnetti Dąbrowiecki Eichelberger Fjeldstad Grabowiec Hämäläinen Jankauskas
        Kuijlaars Lefrançois Mastrangelo Niedermeyer Oosterhuis Papadakos Szczepaniak Vukadinović Zampieri""",
    ),
}
