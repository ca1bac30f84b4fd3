"""What the rules for twins know of English. Every list is model-written."""


def word_list(words: str) -> frozenset[str]:
    return frozenset(words.split())


def phrase_list(phrases: str) -> frozenset[str]:
    return frozenset(map(str.strip, phrases.split(",")))


PRONOUNS = word_list("he she his her him hers himself herself")
POSSESSIVES = word_list("my your his her its our their whose 's")
DETERMINERS = word_list("a an the this that these those each every any some another no one") | POSSESSIVES - {"'s"}
PREPOSITIONS = word_list(
    """about above across after against along alongside amid among around as at before behind below beneath beside
    between beyond by despite down during except for from in inside into like near of off on onto out outside over
    since through throughout to toward towards under until up upon via with within without"""
)
CONJUNCTIONS = word_list(
    "and or but nor so yet because although though if unless when whenever where whether while whilst than how why what"
)
AUXILIARIES = word_list("is are was were be been being am has have had do does did would could should can shall must")
FUNCTION_WORDS = (
    PRONOUNS
    | DETERMINERS
    | PREPOSITIONS
    | CONJUNCTIONS
    | AUXILIARIES
    | word_list("i you it we they me us them who which")
)

# After "her", these show that it is "him": none of them begins a thing that is hers.
NOT_POSSESSED = (FUNCTION_WORDS - word_list("every one near outside inside")) | word_list(
    """abroad upstairs downstairs indoors outdoors elsewhere onward onwards
    again ago ahead alive all alone aloud already also always anymore anything anyway anywhere apart aside away both
    either enough even ever everything forever further here however instead just later never not nothing often once
    please something sometimes soon still then there today together tomorrow tonight too twice unconscious well whom
    yesterday everywhere somewhere shortly thereafter afterwards aboard ashore asleep badly now
    became becomes came comes went goes said says seemed seems took gave began begins grew grows varies includes
    appears suggests"""
)
# These are "him" only before a mark or a function word: "sent her home.", but "her home town".
ADVERBS_OR_NOT = word_list(
    "later now then once well further very much more most less only first last next dearly overseas"
)
TAKE_OBJECT_AND_VERB = word_list(
    """let lets letting make makes made making help helps helped helping see sees saw seen seeing watch watches watched
    hear hears heard have has had keep keeps kept keeping leave leaves left leaving find finds found finding get gets
    got render rendered drive drives drove consider considers considered considering deem deems deemed judge judged
    rate rates rated think thinks thought"""
)
COMPLEMENTS = word_list(
    """feel go know get be become do make take see find understand look come stay leave think believe realize realise
    learn achieve develop gain win grow build cry laugh smile say sing play run walk escape overcome recover reach
    succeed decide choose keep stop try want wait move improve secure earn prepare deal cope lose use speak talk happy
    sad angry proud famous safe busy sick aware able unable ready comfortable uncomfortable guilty eligible ineligible
    attractive crazy mad dead pregnant popular responsible unique ideal qualified
    discover train locate process manage navigate adjust complete finish start pass drunk homeless nervous tired
    paralyzed paralysed blind deaf rich strong stronger better worse confident
    competent diligent efficient honest trustworthy fit unfit suited talented creative effective impressive"""
)
TAKE_TWO_OBJECTS = word_list(
    "give gives gave given giving grant grants granted offer offers offered wish wished owe owed lend lent"
)
GIVEN_BY_OWNER = word_list(
    "consent life name support approval blessing opinion word first last own best time all resignation services full"
)
SENDING = word_list(
    """bring brings brought bringing take takes took taking send sends sent sending call calls called get gets got pay
    pays paid drive drives drove walk walks walked hold holds held win wins won want wants wanted welcome welcomed
    discharge discharged escort escorted follow followed fly flew accompany accompanied invite invited"""
)
# "Promote her next year" is "him", and "spent her last year" is "his".
TIMES = word_list("week month year night time term semester quarter spring summer autumn fall winter weekend season")
SPENDING = word_list(
    "spend spends spent start starts started begin begins began finish finished complete completed enjoyed during"
)
NAMING = word_list("named appointed elected nicknamed dubbed crowned declared")

# Titles. One of the first kind stands before a surname, and one of the second before a first name.
SURNAME_TITLES = word_list("mr mrs ms miss mx dr prof professor rev mister")
FIRST_NAME_TITLES = word_list("sir dame king queen prince princess emperor empress aunt auntie uncle")
OTHER_TITLES = word_list(
    """lord lady duke duchess count countess baron baroness sister brother father mother doctor nurse judge president
    senator captain coach chef officer justice governor secretary minister ambassador mayor colonel lieutenant sergeant
    admiral bishop pope general commander detective inspector"""
)
TITLES = SURNAME_TITLES | FIRST_NAME_TITLES | OTHER_TITLES
PARTICLES = word_list("van von de der den del della di da dos du la le bin binti bint ibn al el ter ten ul abu")
GENERATIONS = word_list("jr sr ii iii iv")
DEGREES = word_list("md phd rn np mba cpa esq msn bsn dds facs mbbs pmp cfa msc bsc")
FIRST_NAME_LABELS = word_list("first given forename forenames firstname first_name given_name middle preferred")
SURNAME_LABELS = word_list("last family surname lastname last_name family_name maiden née")
GREETINGS = word_list("hi hello hey dear thanks thx regards sincerely cheers congrats sorry welcome cc")
NOT_NAMES = (
    GENERATIONS
    | DEGREES
    | word_list(
        """hi hello hey dear thanks vii viii resume cv curriculum vitae name god monday
    tuesday wednesday thursday friday saturday sunday january february september october november december"""
    )
)

# Names that are more often something else, when they stand alone.
WORDS_TOO = word_list(
    """will may june april august march grace hope faith joy rose lily daisy iris ivy holly heather dawn summer autumn
    winter spring amber crystal jade pearl ruby ginger olive cherry berry candy honey sage basil rosemary brandy sherry
    penny mark bill bob pat sue rob art guy max ray grant frank chase hunter mason carter cole dean drew earl gene jack
    lance miles nick norm rich rod sandy wade ward reed don van young long white black brown green gray grey king
    prince price rice wood hill bell cook baker page day best love park field west north south case major judge
    christian angel destiny harmony melody charity patience precious liberty justice sunny misty rocky rusty carol
    victor marina sierra savannah virginia georgia carolina dakota florence paris sydney austin dallas houston phoenix
    madison charlotte orlando denver lincoln washington cleveland jordan chad india china asia america kenya israel
    victoria regina alberta santa san an so do he ho ha ma na no to un bo ai al ed la le li lo mi or pa si ya can man
    sun song tan ten pan bar chin fang gang dung hung lee mac brand chance early general doc bud buddy chip cliff
    ford forest stone wells banks cross fox wolf bird bush hall house church marsh moss short little small strong
    ada julia cassandra jenkins kafka django pascal haskell maven hudson alexa siri watson tesla mercedes wendy
    caesar margarita alfredo benedict reuben patty junior star unknown gay media heaven queen nan river era indie haven
    journey cinnamon baby victory bee tiny sunshine sister marry fairy infant pink carry kitty essence treasure golden
    unique villa princess diamond sky friend author rush noble less son doll urban kit colonel lemon harsh foster cash
    wash silver ham french boss sim colon rock toy governor con lawyer loyal male link burns moody hunt press pleasant
    reason add job math roll elder skip orange brain sing sincere lane fleet fed lone royal branch red storm trace true
    captain harm doctor minor worth lucky battle ball bond porter woods merlin oral christmas"""
)
# A name before one of these is a thing's: "Parkinson's disease", "Monte Carlo method", "Nightingale Award".
EPONYM_HEADS = word_list(
    """disease diseases syndrome disorder lymphoma sarcoma palsy tumor tumour esophagus oesophagus ulcer contracture
    thyroiditis neuroma cyst fracture tendon procedure operation repair fundoplication osteotomy maneuver reflex
    theorem lemma equation equations algorithm distribution transform coefficient constant paradox principle
    cell cells body bodies protein proteins kinase receptor gene genes pathway signaling signalling complex virus
    test score scale index criteria method technique model effect law surgery chain filter cycle
    simulation simulations analysis regression process catheter"""
)
OWNED_EPONYMS = word_list(
    "disease syndrome lymphoma sarcoma palsy esophagus oesophagus contracture thyroiditis neuroma theorem lemma paradox"
)
DISEASES = word_list("parkinson alzheimer crohn hodgkin huntington asperger tourette dupuytren cushing mohs achilles")
SCRIPTURES = word_list("matthew mark luke john james peter timothy samuel daniel isaiah jeremiah joshua ruth esther")
INSTITUTIONS = word_list(
    """university college school academy institute hospital clinic center centre foundation award awards prize medal
    fellowship scholarship scholar fellow memorial museum library theatre theater street avenue road boulevard square
    bridge airport stadium county lake river island building company corporation inc llc llp ltd co group associates
    partners bank trust society cup trophy act medical health cancer children endowed orchestra band trio quartet
    show laboratory fund church cathedral hotel restaurant grill cafe high elementary"""
)
PLACE_PREFIXES = word_list("st saint mount mt fort lake port san santa los las")
COMPASS = word_list("new north south east west greater downtown central")
STREETS = word_list("st rd ave blvd ln lane drive way court")
# Names of people that are also those of well-known places, and of tools.
PLACES = word_list(
    """austin dallas houston phoenix madison charlotte orlando denver lincoln washington cleveland jackson eugene boston
    columbus hamilton kent york lancaster durham richmond savannah virginia georgia carolina dakota montana florence
    paris london sydney adelaide victoria regina alberta sofia milan santiago lima leon jordan chad india
    kenya israel"""
)
REGIONS = word_list(
    """alabama alaska arizona arkansas california colorado connecticut delaware florida georgia hawaii idaho illinois
    indiana iowa kansas kentucky louisiana maine maryland massachusetts michigan minnesota mississippi missouri montana
    nebraska nevada ohio oklahoma oregon pennsylvania tennessee texas utah vermont virginia washington wisconsin wyoming
    ontario canada australia england scotland france italy germany spain usa uk tx ca ny nj nc fl il wa ga az tn wi"""
)
TOOLS = word_list(
    """ruby julia ada pascal haskell jenkins hudson travis kafka cassandra django maven jasmine jade sage swift rust
    maya hugo luigi athena aurora watson alexa siri jackson ivy spring chef crystal unity"""
)
CRAFTS = word_list("developer developers programmer engineer engineers programming development scripts pipelines on")
# Before "in" or "at", these show that a person follows, and no place or employer.
FEELINGS = word_list(
    """trust confidence faith believe believes believed interest interested confide confided invest see saw found
    disappointed look looks looked looking angry mad shouted yelled smiled laughed stared pointed aimed directed"""
)
MOVING = word_list("moved moving move relocated relocating relocate travelled traveled flew based native originally")

# Plurals that are somebody's relatives. Other plurals, in a text about one person, are whom that person works with.
KIN = word_list(
    "daughters sons sisters brothers wives husbands girlfriends boyfriends aunts uncles nieces nephews granddaughters "
    "grandsons grandmothers grandfathers"
)
# "The women's team" tells of its member; "women's health" does not.
MEMBERSHIPS = word_list(
    """team teams club choir chorus squad league singles doubles soccer football basketball volleyball tennis hockey
    rugby cricket lacrosse rowing swimming golf chess track varsity national championship championships tournament
    event events sprinting athletics gymnastics boxing cycling softball college school network society association"""
)
BODILY = (
    r"pregnan|menopaus|menstru|ovar(?:y|ies|ian)|uter(?:us|ine)|cervi(?:x|cal cancer)|vagin|prostat|testic|erectile|"
    r"fertil|breast|obstetri|gyn(?:a?ec|\b)|urolog|pelvic|childbirth|postpartum|natal\b|lactat|midwi|incontinen"
)
# Pairs of words in which the gendered one is no person.
IDIOMS = phrase_list(
    """mother tongue, mother nature, mother earth, mother ship, mother board, mother country, mother cell,
    mother cells, daughter cell, daughter cells, daughter company, sister chromatid, sister chromatids, sister company,
    sister companies, sister city, sister ship, sister school, sister station, sister journal,
    sister paper, sister brand, sister organization, sister organisation, sister site, sister restaurant,
    sister location, sister publication, sister club, sister channel, sister hotel, sister store, father figure,
    oh man, oh boy, you guys, man made, man hours, man power, to man, boy scout, girl scout, boy scouts, girl scouts,
    boy band, girl group, mom pop, ward sister, nursing sister, male connector, female connector, male pattern,
    king size, queen size, king sized, queen sized, king bed, queen bed, queen beds, king room, queen room, king suite,
    king crab, queen bee, burger king, dairy queen, drag queen, drama queen, mother baby, mother child, lady bug,
    grandfather clause, grandfather clock, threat actor, state actor, bad actor, po boy, each woman, every woman,
    each man, every man, papa john, mommy makeover, dad joke, dad jokes, man cave, mother lode"""
)
