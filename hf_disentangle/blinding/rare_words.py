"""Rare words that are not names. A vocabulary cuts both into small pieces, so tuning must see both to tell them apart.

The lists are model-written.
"""

from collections.abc import Callable, Sequence
from random import Random
from string import ascii_uppercase

TERMS = """
Linux Ubuntu Docker JavaScript TypeScript MongoDB Redis Solr Hadoop PyTorch NumPy GitHub GitLab Laravel Flask Node.js
Golang Kotlin Scala Perl MATLAB AutoCAD SolidWorks Photoshop Figma Jira QuickBooks PowerPoint SharePoint WordPress
Shopify HubSpot Workday Oracle Azure Nginx GraphQL Angular Snowflake Splunk Cisco VMware Xero Bluetooth DevOps Scrum
Kanban backend frontend middleware microservices blockchain firmware chatbot webinar podcast ecommerce onboarding
payroll invoicing bookkeeping underwriting actuarial annuity arbitrage liquidity forecasting reconciliation procurement
merchandising upselling forklift warehousing cashier barista sommelier paralegal notary conveyancing subpoena tort
indemnity affidavit escrow phlebotomy podiatry orthodontics dialysis catheter stent biopsy sepsis eczema psoriasis
arrhythmia angina asthma migraine insomnia dementia autism anemia leukemia melanoma malaria measles herpes influenza
aspirin insulin heparin warfarin penicillin statins morphine codeine lidocaine prednisone serotonin cortisol estrogen
collagen keratin glucose lipid peptide ribosome chromatin telomere allele plasmid kinase ligand antigen microbiome
salmonella listeria zebrafish nematode algae lichen mycelium pollinator aquifer estuary tundra basalt magma isotope
photon boson quasar entropy torque capacitor resistor inverter turbine gasket camshaft carburetor sprocket welding
soldering lathe drywall plywood rebar asphalt polymer graphene epoxy titanium tungsten ammonia benzene ethanol
eigenvalue polynomial stochastic heuristic covariance logarithm topology syllogism phoneme haiku sonata ukulele
saxophone karaoke origami macrame pilates judo taekwondo kayak lacrosse snorkeling sudoku anime sushi ramen tofu kimchi
falafel hummus paella risotto lasagna tiramisu espresso guacamole tortilla burrito chutney masala biryani turmeric
paprika oregano avocado zucchini papaya lentils sourdough gluten vegan kosher halal kimono denim cashmere mascara
shampoo duvet futon gazebo thermostat dishwasher chihuahua dachshund iguana koala gecko hibiscus bonsai Nairobi Lagos
Accra Kampala Mumbai Chennai Karachi Dhaka Jakarta Hanoi Shenzhen Osaka Busan Tashkent Ankara Krakow Utrecht Zagreb
Bogota Tijuana Milwaukee Sacramento Tulsa Saskatoon Adidas Samsung Lenovo Nvidia Huawei Nissan Hyundai
Volvo Subaru Ikea Costco Walmart Starbucks Netflix Spotify Airbnb Uber PayPal LinkedIn Instagram Pfizer Deloitte
""".split()  # noqa: SIM905

# Learned words are built of these, and the model has never seen most of them whole.
PREFIXES = """
a anti auto bi bio de di dys endo epi exo extra hetero homo hyper hypo inter intra iso macro meta micro mono multi nano
neo non para peri poly post pre pro pseudo re retro sub super syn trans tri ultra un
""".split()  # noqa: SIM905
STEMS = """
acet aden aer alk amin amyl angi arthr bacter blast bronch calc carb carcin cardi cephal cerebr chlor chol chrom coag
cortic crypt cyan cycl cyst cyt dendr derm electr embry enter erythr fibr fluor gastr gen glob gluc glyc hem hist hydr
immun kerat kin lact leuk lip lith lymph magnet melan methyl mit morph my myel necr nephr neur nitr nucle onc oste ox
path pept phag pharmac phen phot phyt plasm pneum prote psych pyr retin scler seism somat spectr sulf therm thromb
thyr tox troph vas vir zym
""".split()  # noqa: SIM905
ENDINGS = """
al amide amine ase ases ate ated ation azole cyte cytes ectomy emia ene esis genic genesis gram ia ic ical icity ide in
ine ins ism itis ium ization logy lysis mab meter mycin oid ol oma ome omics one ose osis pathy philic plasty scopy
some static therapy tropic ular us yl
""".split()  # noqa: SIM905
ONSETS = "b c d f g h k l l m m n n p r r s s t t v x z br cl ch dr fl gl ph pr sp st str th tr".split()  # noqa: SIM905
VOWELS = "a a a e e e i i i o o o u y ia ae".split()  # noqa: SIM905
COINED_ENDINGS = """
a ia ella us um is ae in in in ins ine ib ab ol il ide ate ase one an ex ix ox on ium ene yl or er ly io ify ics ase
""".split()  # noqa: SIM905
AGENT_ENDINGS = ("er", "er", "er", "er", "or", "ist", "ist", "ier", "ician", "ant", "maker", "keeper", "ologist")

# X is a rare word, K any that the model knows, and V, N and A are drawn from the lists below.
FRAMES = (
    "X V A N", "X V the N of X", "X V X in A N", "X N V N", "X X V K N", "X is a A N that V K", "X and X V N",
    "A X V K N", "the N of X V X N", "N with X V the A N", "X is required for A N", "X was found in K N",
    "we measured X and X in N", "A N of X were higher than with X", "X can be used for K N", "how to use X with X",
    "what is X", "experience with X , X and K", "X does not change the N of K", "X - K N V X",
)  # fmt: skip
VERBS = """
increases reduces causes prevents controls blocks improves requires contains replaces supports stores binds converts
lowers raises affects produces protects limits treats absorbs connects activates removes predicts carries enables
""".split()  # noqa: SIM905
NOUNS = """
cells growth risk levels pressure infection treatment dose activity tissue patients protein disease response function
production signal data memory servers queries network software performance storage heat voltage surface water soil
plants flavour sauce fabric sales costs loss rate structure samples therapy expression symptoms engine output
""".split()  # noqa: SIM905
ADJECTIVES = """
high low chronic acute normal early stable active new common rapid human natural digital thermal open large severe
""".split()  # noqa: SIM905


def learned_word(rng: Random) -> str:
    """Such as "antithrombotic" or "neurofibroma". Many are made up, and are still read by their parts."""
    prefix = rng.choice(PREFIXES)
    word = prefix if rng.random() < 0.3 else ""
    for part in [*rng.sample(STEMS, rng.choice([1, 1, 2])), rng.choice(ENDINGS)]:
        needs_vowel = len(word) > 3 and word[-1] not in "aeiouy" and part[0] not in "aeiouy"
        word += f"o{part}" if needs_vowel else part
    return word


def acronym(rng: Random) -> str:
    return "".join(rng.choices(ascii_uppercase, k=rng.randint(2, 4))) + rng.choice(["", "", str(rng.randint(1, 20))])


def coined_word(rng: Random, words: Sequence[str]) -> str:
    """Such as a brand, a drug or a species. Only its surroundings tell that it is not somebody's name."""
    if rng.random() < 0.5:
        stem = "".join(rng.choice(ONSETS) + rng.choice(VOWELS) for _ in range(rng.randint(1, 3))) + rng.choice(ONSETS)
    else:
        stem = rng.choice(words)[: rng.randint(3, 5)].lower() + rng.choice(words)[1 : rng.randint(1, 4)]
    return stem + rng.choice(COINED_ENDINGS)


class RareWords:
    """`known` has the model's words, most of which the user's texts lack. `found` has theirs that the model lacks."""

    def __init__(self, known: Sequence[str] = (), found: Sequence[str] = ()) -> None:
        self.known, self.found = list(known) or TERMS, [*found, *TERMS]

    def word(self, rng: Random) -> str:
        makers: list[Callable[[], str]] = [
            lambda: coined_word(rng, self.known),
            lambda: learned_word(rng),
            lambda: rng.choice(self.known),
            lambda: rng.choice(TERMS),
            lambda: rng.choice(self.found),
            lambda: acronym(rng),
        ]
        return rng.choices(makers, [4, 2, 1, 1.5, 3, 1])[0]()

    def agent_noun(self, rng: Random) -> str:
        """Such as "Sorter". Most are made up, as the title of a rare job is to the model."""
        return rng.choice(self.known).removesuffix("ing").removesuffix("e").title() + rng.choice(AGENT_ENDINGS)

    def statement(self, rng: Random) -> str:
        """A sentence about things, whose subject stands where a person often does."""
        slots = {"V": VERBS, "N": NOUNS, "A": ADJECTIVES, "K": self.known}
        parts = rng.choice(FRAMES).split()
        text = " ".join(self.word(rng) if part == "X" else rng.choice(slots.get(part, [part])) for part in parts)
        return text[0].upper() + text[1:] + "."
