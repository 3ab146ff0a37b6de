"""How each language joins words into compounds."""

from typing import NamedTuple


class Grammar(NamedTuple):
    """One language's rules. Each list is separated by spaces."""

    code: str  # in wordfreq and simplemma
    links: str  # letters that may join two parts, as the "s" in "Arbeitsamt"
    dropped: str  # endings that a part may lose before the next, as "Schule" does in "Schulhof"
    # Affixes that dictionaries also list as words. A prefix can still be a compound's last part.
    prefixes: str
    suffixes: str


# By the name of the language's stemmer.
GRAMMARS = {
    "german": Grammar(
        "de",
        links="s es n en e er ens",
        dropped="e en n",
        prefixes="ver ent zer vor aus auf ein mit nach über unter unte durch wider wieder gegen hin"
        " her bei miss inter pro kon per trans dar zurück weg fort",
        suffixes="schaft haft heit keit bar los lose losen sam samen tum ung lich chen lein innen"
        " rinnen end enden ion ten ter ern sten nis ist ieren sch isch ischen elle ellen and ling"
        " ken gen sen ren den men ale eure",
    ),
    "dutch": Grammar(
        "nl",
        links="s e en er",
        dropped="en",
        prefixes="ver ont her voor uit aan over onder door tegen mee bij mis inter pro con per"
        " trans terug toe",
        suffixes="schap heid heden baar bare loos loze lijk lijken ing dom ster sters end ende"
        " ten ter den der des ren gen len sen ken nen eren eer ist els aars ring",
    ),
    "swedish": Grammar(
        "sv",
        links="s e o u",
        dropped="a e",
        prefixes="för till över under upp från mot med sam inter pro kon per trans miss",
        suffixes="skap het heter bar bara lös lig liga ning ingen dom sam are ande ende ena ens"
        " ern ren ten ter tar lar era erat ella sen son rik anta ring",
    ),
    "danish": Grammar(
        "da",
        links="s e",
        dropped="e",
        prefixes="for til over under fra mod med sam inter pro kon per trans mis ind",
        suffixes="skaber hed heder bar bare løs lig lige ning ingen dom som ende ene ens ede ere"
        " ren ten ter sen else elle ske rig ler ring",
    ),
    "norwegian": Grammar(
        "nb",
        links="s e",
        dropped="e",
        prefixes="for til over under fra mot med sam inter pro kon per trans mis inn opp",
        suffixes="skaper het heter bar bare løs lig lige ning ingen dom som ende ene ens ere ert"
        " ren ten ter sen else jon rik ring",
    ),
    "icelandic": Grammar(
        "is",
        links="s a u ar",
        dropped="ur i a",
        prefixes="til frá með sam mis fyrir yfir undir for",
        suffixes="inn ina inu ins inni una unum ann anna innar legur lega legt ari andi endur",
    ),
    "finnish": Grammar(
        "fi",
        links="n",
        dropped="",
        prefixes="epä",
        suffixes="kin kaan kään han hän lla llä lle ella asta inen ista minen ton tön maan mään"
        " massa mässä malla isi itä",
    ),
}
