# The model-written parts of the corpus `cvs`. Many employers, tools and diseases bear a person's name on purpose.
people:
  - {female: [Emily, Hannah, Claire, Megan], male: [Thomas, Oliver, Neil, Graham], surnames: [Brennan, Whitlock, Ashby, Pruitt]}
  - {female: [Amara, Folake, Abena, Zawadi], male: [Kwame, Chidi, Tunde, Jabari], surnames: [Okafor, Adeyemi, Boateng, Mwangi]}
  - {female: [Priya, Ananya, Meera, Kavita], male: [Rahul, Vikram, Arjun, Sanjay], surnames: [Nair, Deshpande, Iyer, Chaudhry]}
  - {female: [Lucía, Camila, Inés, Paloma], male: [Diego, Mateo, Andrés, Rafael], surnames: [Mendez, de la Vega, Quiroga, Ibáñez]}
  - {female: [Fatima, Layla, Samira, Nour], male: [Omar, Yusuf, Karim, Tariq], surnames: [Haddad, al-Masri, Khoury, Mansour]}
  - {female: [Mei, Keiko, Soo-jin, Linh], male: [Kenji, Wei, Min-jun, Haruto], surnames: [Tanaka, Zhou, Hwang, Pham]}
  - {female: [Olga, Ingrid, Marta, Anneke], male: [Pavel, Lars, Marek, Joost], surnames: [Novak, Lindqvist, van Dijk, Kowalczyk]}
towns: [Leeds, Bristol, Glasgow, Cardiff, Dublin, Toronto, Austin, Chicago, Denver, Perth]
headers:
  - "{first} {last}\n{title}, {town}\n{mail} | {phone}"
  - "CURRICULUM VITAE\nName: {last_capitals}, {first}\nSex: {sex}\nE-mail: {mail}"
  - "{first_capitals} {last_capitals}\n{town} · {phone} · linkedin.com/in/{handle}"
  - "{honorific} {first} {last} - {title}\nContact: {mail}"
profiles:
  - "{first} has {years} years of experience. Colleagues know {them} for {their} {strength}."
  - "{title} with {years} years of experience, known for {strength}."
  - "I have worked in this field for {years} years, and am known for my {strength}."
  - "{honorific} {last} brings {years} years of experience. {They} is valued for {their} {strength}."
strengths: [calm under pressure, clear writing, attention to detail, patience with beginners, careful planning, good judgement]
jobs:
  developer:
    titles: [Software Engineer, Backend Developer, Data Engineer, Ruby Developer, Platform Engineer]
    employers: [Siemens, Ericsson, Bosch, Hewlett Packard, Morgan Stanley, Thomson Reuters, Northgate Software]
    deeds:
      - Built a billing service that handles two million payments a day
      - Moved the nightly data pipelines to the cloud
      - Cut the release build from an hour to nine minutes
      - Rewrote the search backend of an online shop
      - Ran the on-call rota for forty services
      - Tuned slow queries in the reporting database
      - Wrote the test suite of a mobile banking app
    skills: [Python, Ruby, Jenkins, Cassandra, Kafka, MS SQL, Docker, Django, Julia, Terraform]
    schools: [BSc Computer Science, MSc Software Engineering, Diploma in Computing]
  nurse:
    titles: [Staff Nurse, Charge Nurse, Intensive Care Nurse, Community Nurse, Theatre Nurse]
    employers: [Johns Hopkins Hospital, John Radcliffe Hospital, Marie Curie Hospice, Mayo Clinic, Riverside Health Centre]
    deeds:
      - Cared for ventilated patients after heart surgery
      - Ran a weekly clinic for people with Parkinson's disease
      - Led the night shift on a ward of thirty beds
      - Taught patients with Crohn's disease to manage their diet
      - Gave chemotherapy for Hodgkin lymphoma
      - Assessed new arrivals in the emergency department
      - Mentored student nurses on their first placement
    skills: [wound care, triage, IV therapy, Foley catheters, life support, infection control, palliative care, Epic]
    schools: [BSc Nursing, Diploma in Adult Nursing, MSc Critical Care]
  accountant:
    titles: [Accountant, Financial Controller, Audit Associate, Payroll Manager, Tax Adviser]
    employers: [Ernst & Young, Grant Thornton, Goldman Sachs, Charles Schwab, Wells Fargo, Harbour Mutual]
    deeds:
      - Closed the monthly accounts of five subsidiaries
      - Prepared tax returns for small businesses
      - Led the year-end audit of a pension fund
      - Automated the reconciliation of bank statements
      - Wrote price forecasts for the board
      - Ran the payroll of nine hundred staff
      - Recovered overdue debts from trade customers
    skills: [MS Excel, Sage, SAP, IFRS, budgeting, Monte Carlo models, credit control, QuickBooks]
    schools: [BA Accounting, MSc Finance, Diploma in Bookkeeping]
  teacher:
    titles: [Mathematics Teacher, Science Teacher, Head of Year, Primary Teacher, Private Tutor]
    employers: [Lincoln High School, King Edward's School, Marshall Academy, Hillview College, Pearson]
    deeds:
      - Taught algebra and statistics to final-year pupils
      - Ran catch-up classes in reading
      - Wrote a new curriculum for physics
      - Supported pupils with special needs in mixed classes
      - Organised the regional chess tournament
      - Coached new teachers in their first year
      - Raised the pass rate in chemistry by a fifth
    skills: [classroom management, Montessori methods, Moodle, GeoGebra, safeguarding, assessment, Braille, phonics]
    schools: [BEd Primary Education, BSc Mathematics, MA Education]
  logistics:
    titles: [Warehouse Supervisor, Stock Controller, Transport Planner, Shift Manager, Forklift Driver]
    employers: [John Lewis, Marks & Spencer, Ford, John Deere, Procter & Gamble, Eastgate Freight]
    deeds:
      - Supervised twenty pickers on the night shift
      - Planned the routes of sixty delivery vans
      - Halved errors in the annual stock count
      - Trained new staff to load trailers safely
      - Cleared imports through customs
      - Opened a cold store for fresh food
      - Negotiated rates with hauliers
    skills: [forklift licence, first aid, Kanban, Gantt charts, Pareto analysis, rota planning, SAP, lean methods]
    schools: [Diploma in Logistics, BA Business Studies, Certificate in Supply Chain Management]
colleges: [Duke University, Rice University, Heriot-Watt University, McGill University, City College, the Open University]
