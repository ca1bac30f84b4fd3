"""Made-up, model-written CVs of about 600 words, in untidy layouts, and the jobs that they might be searched for.

python -m benchmarks.swap_cvs FOLDER [COUNT]   # writes cvs.csv and jobs.txt
"""

import csv
import sys
from pathlib import Path
from random import Random

from faker import Faker

WORDS = 600
FAKER = Faker("en_US")
#: For each query: titles; what the person did; to what; skills.
FIELDS = {
    "registered nurse with intensive care experience": (
        "Staff Nurse; Charge Nurse; ICU Nurse; Ward Sister; Healthcare Assistant",
        "Cared for; Assessed; Monitored; Admitted and discharged; Planned the care of; Gave medication to",
        "ventilated patients; patients after cardiac surgery; people with Parkinson's disease; children in A&E",
        "ACLS; wound care; Epic; triage; IV therapy; Glasgow Coma Scale; Foley catheters; infection control",
    ),
    "backend developer, Python and SQL": (
        "Software Engineer; Backend Developer; Ruby Developer; Data Engineer; Sr. Programmer/Analyst",
        "Built; Rewrote; Sped up; Maintained; Wrote tests for; Moved to the cloud",
        "a billing API in Django; nightly ETL jobs; the MS SQL reporting cluster; a Kafka pipeline; search services",
        "Python; PostgreSQL; Jenkins; Docker; Ruby on Rails; Cassandra; Linux; REST; Terraform",
    ),
    "accountant for month-end close and audits": (
        "Accountant; Payroll Clerk; Financial Controller; Audit Associate; Bookkeeper (part time)",
        "Prepared; Reconciled; Reviewed; Automated; Signed off; Presented",
        "monthly management accounts; VAT returns; price forecasts; the fixed asset register; year-end audit files",
        "Excel; Sage; SAP; IFRS; budgeting; QuickBooks; Monte Carlo models; credit control",
    ),
    "warehouse supervisor with a forklift licence": (
        "Warehouse Operative; Shift Supervisor; Forklift Driver; Stock Controller; Dispatch Lead",
        "Ran; Organised; Checked; Improved; Trained new staff in; Kept records of",
        "goods-in on the night shift; cycle counts; loading of trailers; the returns area; picking and packing",
        "reach truck; first aid; WMS; lean; manual handling; rota planning; RF scanners; Kanban",
    ),
    "secondary school mathematics teacher": (
        "Teacher of Mathematics; Head of Year; Supply Teacher; Private Tutor; Teaching Assistant",
        "Taught; Planned; Marked; Introduced; Led; Coached colleagues in",
        "algebra for ages 11 to 16; A-level statistics; catch-up classes; the chess club; a new scheme of work",
        "classroom management; GeoGebra; safeguarding; Montessori methods; assessment; SEN support; Moodle",
    ),
}
HEADERS = (
    "{first} {last}\n{title}\n{mail} | {phone} | {town}",
    "CURRICULUM VITAE\n\nName:\t{LAST}, {first}\nE-mail:\t{mail}\nTel.:\t{phone}\nSex:\t{sex}",
    "# {first} {last}\n\n**{title}** - {town}\n\nlinkedin.com/in/{handle} · {mail}",
    "{FIRST} {LAST}    {phone}    {mail}\n______________________________",
    "Resume of {honorific} {first} {last}, {town}\r\nContact: {mail}",
)
PROFILES = (
    "PROFILE\nHard-working {title} with {years} years' experience, looking for a new challenge.",
    "About\n{first} is a {title} with {years} years of experience. {They} is known for {their} calm manner.",
    "Objective: I am a {title} ({years}+ yrs) and would like to bring my skills to your team.",
)
RESULTS = (
    "which saved {number} hours a month; in a team of {number}; for {number} months without an incident; "
    "and cut complaints by {number}%; across {number} sites; while covering for my manager; ahead of schedule"
)


def made_up_cv(seed: int) -> dict[str, str]:
    rng, faker = Random(seed), FAKER
    faker.seed_instance(seed)
    is_woman = rng.random() < 0.5
    first, last = faker.first_name_female() if is_woman else faker.first_name_male(), faker.last_name()
    titles, verbs, things, skills = (part.split("; ") for part in rng.choice(list(FIELDS.values())))
    account = rng.choice([f"{first}.{last}", f"{first[0]}{last}{rng.randrange(99)}", f"{last}_{first}"]).lower()
    sex, honorific, they, their = ("F", "Ms", "She", "her") if is_woman else ("M", "Mr", "He", "his")
    fields = {"first": first, "last": last, "FIRST": first.upper(), "LAST": last.upper(), "title": rng.choice(titles)}
    fields |= {"mail": f"{account}@example.org", "handle": f"{first}-{last}".lower(), "town": faker.city()}
    fields |= {"phone": f"555-01{rng.randrange(100):02}", "years": str(rng.randint(2, 25))}
    fields |= {"sex": sex, "honorific": honorific, "They": they, "their": their}
    lines = [rng.choice(HEADERS).format(**fields), "", rng.choice(PROFILES).format(**fields), "", "EXPERIENCE"]
    year, bullet = 2024, rng.choice(["- ", "• ", "* ", ""])
    while len(" ".join(lines).split()) < WORDS - 60:
        lines += ["", f"{rng.choice(titles)}, {faker.company()} ({year - 2}-{year})"]
        year -= 2
        for _ in range(rng.randint(4, 7)):
            result = rng.choice(RESULTS.split("; ")).format(number=rng.randint(3, 40))
            lines.append(f"{bullet}{rng.choice(verbs)} {rng.choice(things)}, {result}.")
    lines += ["", f"SKILLS: {', '.join(rng.sample(skills, 5))}", f"References: Dr {faker.last_name()}, on request"]
    lines += rng.choice([[], [f"{first} {last} - page 2 of 2"]])
    return {"name": f"{first} {last}", "text": "\n".join(lines)}


def main(folder: str, count: str = "100") -> None:
    Path(folder).mkdir(parents=True, exist_ok=True)
    Path(folder, "jobs.txt").write_text("\n".join(FIELDS), "utf-8")
    with Path(folder, "cvs.csv").open("w", encoding="utf-8", newline="") as stream:
        writer = csv.DictWriter(stream, ["name", "text"])
        writer.writeheader()
        writer.writerows(map(made_up_cv, range(int(count))))


if __name__ == "__main__":
    main(*sys.argv[1:])
