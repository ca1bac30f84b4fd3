"""Whole CVs and clinical notes, put together from model-written parts, with well-known things that bear a name.

Tuning's grammar has none of these sentences. Each document has slots for its person.
"""

from random import Random

TERMS = {
    "Skills": "Hugo Jasmine Mocha Chef Jackson Eiffel Jekyll Travis Sinatra Watson Miranda Grafana".split(),  # noqa: SIM905
    "Employers": [
        "Wells Fargo", "Merrill Lynch", "Procter & Gamble", "Lockheed Martin", "Arthur Andersen", "Edward Jones",
        "Tim Hortons", "Calvin Klein", "Marks & Spencer", "Raymond James", "Grant Thornton", "Thomas Cook",
    ],
    "Diseases": [
        "Crohn's disease", "Hodgkin lymphoma", "Addison's disease", "Cushing syndrome", "Graves' disease",
        "Wilson disease", "Paget's disease", "Turner syndrome", "Bell's palsy", "Kawasaki disease", "Ewing sarcoma",
        "Barrett's esophagus",
    ],
    "MS products": ["MS Excel", "MS Access", "MS Project", "MS Word", "MS Teams", "MS Visio"],
}  # fmt: skip
ROLES = {
    "web developer": "rebuilt the checkout pages|halved the time that a page takes to load|ran the on-call rota",
    "data analyst": "built weekly sales reports|cleaned ten years of customer records|forecast demand for each region",
    "project lead": "brought a delayed launch back on plan|chaired the steering group|kept a budget of two million",
    "support technician": "answered forty tickets a day|rolled out new laptops|wrote the help desk's manual",
}
HEADERS = (
    "{name}\n{first_name}.{last_name}@post.net | 555 0142 | Bristol",
    "CURRICULUM VITAE\n\n{name}\n14 Orchard Close, Tulsa\nTel. 555 0177",
    "{name} – ROLE\nlinkedin.com/in/{first_name}-{last_name}",
)
PROFILES = (
    "A careful ROLE who likes hard problems and explains them plainly to colleagues and customers.",
    "I am a ROLE looking for more responsibility in a growing firm. I work well alone and in a team.",
    "{first_name} is a dependable ROLE, known for finishing on time and for training newcomers.",
)
STUDIES = ("mathematics", "information systems", "business", "geography", "electronics")
HOBBIES = ("hill walking and chess", "amateur theatre", "coaching junior football", "baking and local history")
COMPLAINTS = ("tiredness and poor sleep", "pain in the lower back", "a cough of three weeks", "dizziness on standing")
PLANS = ("Blood tests today, and a review in a month.", "Dose unchanged. Advised on diet.", "Referred for a scan.")


def cv(rng: Random) -> str:
    role, start = rng.choice(list(ROLES)), rng.randint(2008, 2016)
    skills, employers, deeds = rng.sample(TERMS["Skills"], 2), rng.sample(TERMS["Employers"], 2), ROLES[role].split("|")
    rng.shuffle(deeds)
    text = f"""{rng.choice(HEADERS)}

PROFILE
{rng.choice(PROFILES)}

CAREER
{role.title()}, {employers[0]} ({start + 5} to present)
* I {deeds[0]}, and {deeds[1]}.
* Introduced {skills[0]} to the department, and taught others to use it.

Junior {role}, {employers[1]} ({start} to {start + 5})
* In my first post I {deeds[2]}.

TECHNOLOGY
SQL, {skills[0]}, {skills[1]}, version control, {rng.choice(TERMS["MS products"])}

EDUCATION AND INTERESTS
A degree in {rng.choice(STUDIES)}, {start}. Outside work: {rng.choice(HOBBIES)}."""
    return text.replace("ROLE", role)


def note(rng: Random) -> str:
    return f"""Outpatient letter. Re: {{name}}, aged {rng.randint(20, 85)}

Thank you for sending {{first_name}}, who came in with {rng.choice(COMPLAINTS)}. The background is \
{rng.choice(TERMS["Diseases"])}, first found in {rng.randint(2005, 2022)}. No known allergies. On examination \
the pulse was {rng.randint(58, 96)}, and the chest was clear. {rng.choice(PLANS)}"""


def documents(cvs: int = 48, notes: int = 36) -> tuple[list[str], list[str]]:
    rng = Random(0)
    return [cv(rng) for _ in range(cvs)], [note(rng) for _ in range(notes)]
