# Model-written parts of made-up documents. `|` parts the choices. {x} is a choice from the entry x, or one of
# {full} {first} {last} {any} {filed} (a person), {namesake} {coined} (a thing), {job} {words} {sentence} {number} {year} {address}.
# The entries under `things` are marked as names of things.
things:
  tool: >-
    Java|Python|Ruby|Ruby on Rails|Julia|Ada|Pascal|Haskell|Erlang|Scala|Kotlin|Swift|Go|Rust|Perl|Lua|Dart|Elixir|Clojure|Groovy|
    Fortran|Cobol|Delphi|Matlab|R|C|C++|C#|PHP|SQL|MS SQL|MySQL|PostgreSQL|MariaDB|MongoDB|Redis|Cassandra|Oracle|Sybase|Neo4j|
    Kafka|RabbitMQ|Spark|Hadoop|Hive|Pig|Flink|Airflow|Luigi|Presto|Athena|Aurora|Snowflake|Databricks|Tableau|Looker|Power BI|
    Docker|Kubernetes|Helm|Terraform|Ansible|Puppet|Chef|Vagrant|Jenkins|Hudson|Travis|Travis CI|Bamboo|Maven|Gradle|Ant|Ivy|Git|
    GitHub|GitLab|Gerrit|Jira|Confluence|Trello|Asana|Slack|Django|Flask|Jinja|Celery|Pandas|NumPy|Keras|PyTorch|TensorFlow|Theano|
    Spring|Spring Boot|Hibernate|Struts|Tomcat|Jetty|Jersey|Jackson|Lombok|Mockito|JUnit|Selenium|Cucumber|Jasmine|Karma|Mocha|Chai|
    Jest|Cypress|Postman|Swagger|Angular|React|Redux|Vue|Ember|Svelte|Node.js|Express|jQuery|Bootstrap|Sass|Gulp|Babel|Webpack|
    Gatsby|Hugo|Jekyll|Laravel|Symfony|Drupal|Joomla|Magento|WordPress|Shopify|Android|Android Studio|Xamarin|Flutter|Ionic|Cordova|
    Unity|Maya|Blender|Houdini|Figma|Sketch|Photoshop|Adobe Illustrator|InDesign|Canva|AutoCAD|Revit|SolidWorks|Catia|Ansys|Abaqus|
    Primavera|Linux|Ubuntu|Debian|Fedora|Red Hat|Kali Linux|Solaris|Windows|Bash|Azure|AWS|Heroku|Nginx|Apache|Kibana|Grafana|Splunk|
    Nagios|Prometheus|Jaeger|Loki|Istio|Argo|Wireshark|Nessus|Cisco|Juniper|Eclipse|IntelliJ|Visual Studio|Vim|Arduino|Raspberry Pi|
    Verilog|Simulink|Stata|SPSS|SAS|Stan|Excel|MS Office|MS Word|Outlook|Visio|SAP|Ariba|Hyperion|Cognos|Siebel|Salesforce|HubSpot|
    Marketo|Zendesk|Workday|Taleo|Kronos|QuickBooks|Sage|Xero|Tally|Bloomberg|Murex|Epic|Cerner|Meditech|Pyxis|Watson|Alexa|Siri|Claude|
    Bert|Lean|Six Sigma|Kaizen|Kanban|Scrum|Agile|Prince2|Gantt charts|Monte Carlo|Kalman filters|Markov models|Bayes|Black-Scholes|
    Montessori|Pilates|Braille|Reiki|Doppler|Foley catheters|Western blot|Raman spectroscopy|Amadeus|Sabre|Galileo|Opera|Aloha|Moodle|
    Vaadin|Guice|Dagger|Retrofit|Glide|Picasso|Espresso|Firebase|Lucene|Solr|Camel|Akka|Netty|Quartz|Thymeleaf|Nexus|Sonar|Qt|Boost
  firm: >-
    Google|Amazon|Intel|Siemens|Philips|Bosch|Dell|Boeing|Deloitte|Accenture|Infosys|Wipro|Tata|Mahindra|Toyota|Honda|Ford|Tesla|Ericsson|
    Nokia|Pfizer|Merck|Roche|Abbott|Bayer|Walmart|Tesco|Sainsbury's|Macy's|Wendy's|McDonald's|Kohl's|Lowe's|Trader Joe's|Hilton|Marriott|
    Morgan Stanley|Goldman Sachs|Wells Fargo|Charles Schwab|Edward Jones|Raymond James|Merrill Lynch|J.P. Morgan|Fannie Mae|John Deere|
    John Lewis|Lockheed Martin|Northrop Grumman|Eli Lilly|Ernst & Young|Grant Thornton|Booz Allen Hamilton|Robert Half|Ralph Lauren|
    Calvin Klein|Estée Lauder|Walt Disney|Hewlett Packard|Johnson & Johnson|Procter & Gamble|Kaiser Permanente|Mayo Clinic|Johns Hopkins|
    Duke University|Rice University|Carnegie Mellon|Stanford|Harvard|Yale|Cornell|Purdue|McGill|Monash|Technion|Sorbonne|Humboldt|Coursera
  place: >-
    London|Leeds|Glasgow|Dublin|Paris|Lyon|Berlin|Munich|Madrid|Lisbon|Milan|Florence|Sofia|Warsaw|Kyiv|Moscow|Istanbul|Ankara|Cairo|Haifa|
    Tel Aviv|Amman|Dubai|Abu Dhabi|Karachi|Lahore|Mumbai|Pune|Chennai|Bengaluru|Hyderabad|Noida|Tamil Nadu|Uttar Pradesh|Dhaka|Manila|
    Hanoi|Ho Chi Minh City|Kuala Lumpur|Hong Kong|Shenzhen|Seoul|Osaka|Lagos|Accra|Nairobi|Addis Ababa|Cape Town|Sydney|Adelaide|Victoria|
    Toronto|Regina|Alberta|São Paulo|Buenos Aires|Santiago|Lima|New York|Austin|Dallas|Houston|Denver|Charlotte|Madison|Orlando|Phoenix|
    Jackson|Lincoln|Eugene|Ann Arbor|San Jose|Santa Clara|Palo Alto|St. Louis|Washington|Virginia|Georgia|North Carolina|Texas|Ohio|Jordan|
    Israel|India|Chad|Kenya|Brazil|Germany|United Kingdom|USA|Canada|Poland|Ukraine|Nigeria|Vietnam
  language: English|Spanish|French|German|Russian|Hebrew|Arabic|Hindi|Tamil|Telugu|Marathi|Urdu|Mandarin|Polish|Yoruba|Swahili|Tagalog|Farsi
  named_firm: >-
    {namesake} {firm_kind}|{namesake} {firm_kind}|{namesake} & {namesake}|{namesake} {namesake} {firm_kind}|{coined} {firm_kind}|
    {namesake}, {namesake} and {namesake}|{namesake} & Sons|{words} {firm_kind}|{namesake}'s {shop}|{coined}
  school: >-
    {namesake} University|{namesake} College|{namesake} {namesake} University|University of {namesake}|{namesake} High School|
    {namesake} Institute of Technology|{namesake} School of {words}|St. {namesake}'s College|{namesake} {namesake} Academy|{namesake} State
  eponym: >-
    {namesake}'s disease|{namesake} syndrome|{namesake}'s {ailment}|{namesake}-{namesake} {method}|{namesake} {method}|{namesake} {method}
  honour: "{namesake} {prize}|{namesake} {namesake} {prize}|{namesake} {prize} for {words}"
  street: "{namesake} {road}|{namesake} {namesake} {road}"
  product: "{coined}|{namesake}|{coined} {words}"
  town: "{namesake}|{coined}"
other:
  firm_kind: >-
    Ltd|Ltd.|Inc.|LLC|LLP|GmbH|Group|Bank|Partners|Consulting|Systems|Technologies|Software|Labs|Logistics|Motors|Foods|Hospital|Clinic|
    Medical Center|Associates|Capital|Insurance|Construction|Engineering|Media|Hotel|Foundation|Industries|Solutions|Pharmacy|Networks
  shop: Diner|Bakery|Garage|Pizza|Bar|Hardware|Cafe
  ailment: palsy|lymphoma|sign|ulcer|fracture|disease|syndrome|sarcoma
  method: test|method|scale|algorithm|equation|filter|procedure|index|model|transform|criteria|theorem|distribution|technique|Act|regression
  prize: Award|Prize|Medal|Scholarship|Fellowship|Memorial Lecture|Cup|Trophy|Grant
  road: Street|St|St.|Road|Rd|Avenue|Ave|Lane|Drive|Blvd|Way|Court|Square|Nagar|Park
  month: January|Feb|March|April|Apr|May|June|Jun|July|August|Sept|Oct|November|Dec|Jan|Summer
  state: TX|CA|NY|MA|MD|MS|AL|PA|VA|GA|IL|WA|NC|UK|ON|DC
  sep: ", |, | - | – | ¦ | ¦ | • | · |\n|\n|\n|\n\n|\t|   | / | "
  line: "\n|\n|\n|\n\n| "
  colon: ": |: |: |:\t| : |:\n| - |\t|:|\n|:   "
  bullet: "- |• |* |||· |o |➢ "
  title: Mr|Mr.|Mrs|Mrs.|Ms|Ms.|Miss|Dr|Dr.|Prof.|Mx|Rev.|Professor|Nurse|Officer|Coach|Judge|Eng.|Sgt.
  letters: PhD|Ph.D.|MBA|RN|BSN|MD|CPA|PMP|MSc|B.Sc.|Esq.|Jr.|III|CFA|P.E.|LCSW
  pronouns: (she/her)|(he/him)|(they/them)|she/her/hers|he/him/his
  level: "Senior |Junior |Lead |Principal |Full Stack |Backend |Chief |Assistant |Freelance |Trainee |||||"
  role: >-
    {level}{job}|{job}|{job}|{level}{tool} {craft}|{level}{tool} {craft}|{level}{words} {craft}|Registered Nurse|Team Leader|QA Engineer|
    Scrum Master|Sous Chef|Barista|Cook|Baker|Porter|Mason|Carpenter|Nanny|Waitress|Foreman|Dean of Students|Intern|Data Scientist|DevOps
  craft: Developer|developer|Engineer|engineer|Programmer|Analyst|Architect|Consultant|Administrator|Specialist|Manager|Tester|expert|Designer
  employer: "{firm}|{named_firm}|{named_firm}|{named_firm}"
  where: "{place}|{place}|{place}, {state}|{place}, {place}|{town}, {state}|{town}, {place}"
  skill: "{tool}|{tool}|{tool}|{tool}|{tool}|{product}|{words}|{eponym}"
  skills: "{skill}, {skill}, {skill}|{skill}, {skills}|{skill} and {skill}|{skill} / {skill}|{skill}; {skill}; {skill}|{skill} ({skill}, {skill})|{skill}\n{skill}\n{skill}|{skill} {skill} {skill}"
  dates: "{year}-{year}|{year} – Present|{month} {year} - {month} {year}|{month} {year} to date|{year}|({year})"
  heading: >-
    Summary|SUMMARY|Profile|Professional Summary|Objective|Career Objective|Experience|WORK EXPERIENCE|Employment History|Education|EDUCATION|
    Skills|Technical Skills|SKILLS|Core Competencies|Projects|Certifications|Languages|Awards|Military Service|Volunteering|About Me|Contact|
    Personal Details|PERSONAL INFORMATION|Key Achievements|Hobbies|Courses|{words}
  cv: Curriculum Vitae|CURRICULUM VITAE|Resume|RESUME|Résumé|CV|C.V.|Bio-data|Application|Candidate Profile|Personal Details|Page 1 of 2|Confidential|Cover Letter
  name_label: >-
    Name|Name|NAME|Full name|Full Name|Candidate|Applicant|Applicant's name|Employee|Patient|Customer|Client|Student|Tenant|Author|Contact|
    Prepared by|Submitted by|From|To|Attn|Owner|Member|Account holder|Supervisor|Reviewer|Signed|Insured|Assignee|Guest|Passenger|name
  first_label: First name|First Name|Given name|Given name(s)|Forename|First|first_name|Preferred name|FIRST NAME|Middle name
  last_label: Last name|Last Name|Surname|Family name|Last|last_name|SURNAME|Maiden name
  phone: "+{number} {number} {number}|({number}) {number}-{year}|0{number}-{number}{year}"
  detail: >-
    {address}@{host}|{address}@{host}|Email{colon}{address}@{host}|E-mail{colon}{address}@{host}|{phone}|Phone{colon}{phone}|Mobile{colon}{phone}|
    Tel. {phone}|linkedin.com/in/{address}|github.com/{address}|LinkedIn|{where}|{where}|{number} {street}, {where}|Address{colon}{street} {number}, {where}|
    {role}|{role}|{role}|Position{colon}{role}|Date of birth{colon}{number} {month} {year}|Nationality{colon}{language}|Gender{colon}Female|Sex{colon}M|
    Location{colon}{where}|City{colon}{town}|Company{colon}{employer}|ID {number}{year}|Marital status{colon}Single|{role} at {employer}
  host: gmail.com|example.com|example.org|outlook.com|mail.net|yahoo.co.uk
  details: "{detail}|{detail}{sep}{detail}|{detail}{sep}{detail}|{detail}{sep}{detail}{sep}{detail}"
  written_name: >-
    {full}|{full}|{full}|{full}|{full}|{filed}|{filed}|{title} {full}|{full}, {letters}|{full} {pronouns}|{full} ({first})|{full} {letters}
  name_line: >-
    {written_name}|{written_name}|{written_name}|{written_name}|{written_name}|{name_label}{colon}{written_name}|{name_label}{colon}{written_name}|
    {first_label}{colon}{first}{sep}{last_label}{colon}{last}|{last_label}{colon}{last}{sep}{first_label}{colon}{first}|# {written_name}|
    {cv}{sep}{written_name}|{cv} of {full}|{written_name}{sep}{cv}|{full}'s {cv}|{first}\n{last}|== {full} ==|[{full}]|"{name_label}": "{full}",|
    Hi, I'm {any}|My name is {full}.|{role}{sep}{written_name}|{heading}{line}{written_name}
  head: >-
    {name_line}{sep}{details}{line}{entry}|{name_line}\n{details}|{name_line}\n{entry}|{name_line}{sep}{details}|{details}{sep}{name_line}{sep}{detail}|
    {details}\n{name_line}\n{entry}|{name_line}|{name_line}\n{role}\n{entry}|{words}{sep}{name_line}{sep}{detail}|
    {full} {role} - {employer} {where}{sep}{detail}|{name_line}{sep}{words}\n{entry}
  did: >-
    Developed|Built|Maintained|Designed|Led|Managed|Implemented|Migrated|Automated|Tested|Supported|Deployed|Wrote|Ran|Integrated|Delivered|Configured|Taught
  work: >-
    services|production systems|reports|the platform|a web application|pipelines|dashboards|client accounts|training|microservices|unit tests|the back end|audits|{words}
  using: with|in|using|on|via|based on|with|using
  duty: >-
    {did} {work} {using} {skills}.|{did} {work} {using} {skill}.|{did} {work} {using} {tool}|{did} {tool} {work} for {employer}|Experience {using} {skills}|
    Proficient in {skills}.|Worked with {tool} and {tool}.|Knowledge of {skills}|{number} years of {tool}|Mentored juniors.|Familiar with {skills}|
    {tool} - advanced|{skill}{sep}{number} yrs|{skill} ({words})|{skill}{colon}expert|{skill}|
    Used {skill} to build {work}.|Won the {honour}.|Cared for patients with {eponym}.|Applied the {eponym} to {work}|
    Clients included {employer} and {employer}.|Grant writing and price analysis|{did} {work} at {employer} in {where}.|{tool} certified|{words}
  degree: BSc|B.A.|MS|M.S.|MA|Bachelor of Science|Master's degree|B.Tech|Diploma|PhD|MBA|Bachelor's
  entry: >-
    {heading}{line}{entry}|{heading}{colon}{skills}|{role}{sep}{employer}{sep}{dates}|{employer}{sep}{where}{sep}{dates}{line}{role}|
    {dates}{sep}{role}, {employer}|{role} at {employer}, {where}|{degree} in {words}{sep}{school}{sep}{dates}|{school}{sep}{where}{sep}{degree}|
    {bullet}{duty}|{bullet}{duty}|{bullet}{duty}\n{bullet}{duty}|{words}{colon}{skills}|Languages{colon}{language} (native), {language}|
    {honour}, {year}|{role} with {number} years of experience. {duty}|Environment{colon}{skills}
  referee: >-
    References{colon}{written_name}{sep}{role}{sep}{employer}|Reported to {full}, {role}.|Advisor{colon}{title} {full}|{filed} and {filed} ({year}). {words}.|
    {written_name}{sep}Page {number}|Thesis supervised by {title} {any}|{name_line}{sep}{detail}|I declare that the above is true.\n{full}
  body: "{entry}\n{entry}|{entry}\n{entry}\n{entry}|{entry}{line}{entry}|{entry}\n{entry}|{entry}\n{referee}\n{entry}"
  phrase: >-
    {role}|{role}|{entry}|{entry}|{duty}|{school}|{employer}|{eponym}|{skills}|{words}|{heading}\n{entry}|{role}\n{entry}|{role} in {where}|
    Looking for a {role} who knows {tool}|how to install {tool} on {tool}|is {tool} better than {tool}?|symptoms of {eponym}|{cv}\n{role}
  hello: Hi|Hello|Dear|Hey|Good morning|Thanks|Thank you|Sorry|Congrats|Happy birthday|Welcome|cc|yo|ok|lol
  bye: Regards|Best|Thanks|Sincerely|Kind regards|Cheers|Yours faithfully|Best wishes|Love|Warmly|Many thanks|--
  someone: "{any}|{any}|{any}|{first}|{full}|{title} {last}|{title} {full}"
  kin: friend|sister|boss|son|neighbour|colleague|coworker|teacher|wife|doctor|buddy|manager|landlord|cousin|ex
  acts: >-
    is a {job}|is a {job} at {employer}|lives in {where}|works at {employer}|studied at {school}|was so helpful|said no|called this morning|has {eponym}|
    won the {honour}|joined {employer} in {month}|writes {tool}|is the best|never replied|will call you back|needs to chill|was rude to us|moved to {town}|
    did a great job|looks tired|should have won|can't sing|got fired|deserves better|teaches {words}|has {number} years of experience in {skills}|is right
  to: ask|ask for|tell|I met|we spoke to|I love|please contact|I agree with|shout out to|thanks to|have you seen|who is|I miss|went out with|assigned to|I told|vote for|poor
  message: >-
    {hello} {someone},{line}{sentence}|{hello} {first} {sentence}|{sentence}{line}{bye},{line}{any}|{sentence}\n{bye},\n{written_name}\n{details}|
    {sentence} - {any}|{any}: {sentence}\n{any}: {sentence}|[{number}:{number}] {any}: {sentence}|On {month} {number}, {full} wrote:\n> {sentence}|
    {someone} {acts}. {sentence}|{someone} {acts}.|{someone} {acts} and {acts}.|{sentence} {someone} {acts}|my {kin} {first} {acts}|{to} {someone}|
    {sentence} {to} {any}, {sentence}|{any} and {any} were there. {sentence}|I think {any} {acts}|{any}'s {kin} {acts}|{to} {any} and {any}|
    Attendees{colon}{any}, {any}, {any}|{name_label}{colon}{written_name}. {sentence}|{hello} all,{line}{sentence}{line}{bye},{line}The {words} Team|
    {hello} Hiring Manager,{line}{sentence}|My {kin} {acts}. {sentence}|She {acts} and {acts}.|{sentence} {sentence}|posted by {any} on {month} {number}|
    {full} {acts}. {same_last} {acts}.|{full} {acts}. He {acts}, and {same_first} {acts}.|{full} lives in {same_thing}, {place}.|{full} works at {same_thing} {firm_kind}.
