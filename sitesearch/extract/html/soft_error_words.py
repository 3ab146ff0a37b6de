"""The words in which sites say "not found" and "log in", in lower case.

In each text, "|" or a line break separates the entries.
"""

import re
from functools import cache

# Regular expressions. Those of languages without spaces include the words for "page".
_NOT_FOUND = """
(?:not|n't|cannot|never) (?:be |been |seem to )?(?:found|find|locate|located|exists?)
no longer (?:exists|available)|nothing (?:was )?found|nothing here|no such|unable to find
(?:not|n't) available|(?:has |been )+(?:moved|removed) or (?:no longer exists|deleted)
nicht (?:gefunden|finden|vorhanden)|existiert (?:leider )?nicht|gibt es (?:leider )?nicht
nichts gefunden|introuvable|non trouvée?|n'existe (?:pas|plus)|pas été trouvée?|inexistante
no (?:se |fue |ha sido )?(?:ha |pudo |puede |hemos )?(?:podido )?(?:encontr|encuentr)\\w+|no existe
não (?:foi |pode ser )?(?:possível )?encontr\\w+|não existe|no (?:s'ha )?troba\\w+|non atopada
non (?:è stata )?trovat[ao]|non esiste|nu a fost g[ăa]sit[ăa]?|neg[ăa]sit[ăa]|nu exist[ăa]
niet (?:worden )?(?:gevonden|vinden)|bestaat niet|nie gevind nie
hittades inte|inte hittas?|finns inte|ikke (?:fundet|funnet|findes|finde|finne)|fin[dn]es ikke
fant ikke|finner ikke|fannst ekki|ei löy(?:tynyt|dy|detty)|ei leitud|nav atrasta|nerastas
nie (?:została |zostala )?(?:od|z)nalezion[aoe]|nie istnieje|nenalezen[ao]?|nebyla nalezena
nenájdená|nenašla|neexistuje|ni mogoče najti|ne obstaja|nije (?:pronađena|пронађена)|ne postoji
nem található|nem létezik|bulunamadı|tapılmadı|δεν? βρέθηκε|δεν υπάρχει|nuk u gjet|ez da aurkitu
не найден[ао]?|не существует|не знайден[ао]|не існує|не е намерена|не съществува
heb ei (?:chanfod|darganfod)|haukupatikana|haipatikani|hindi (?:nahanap|natagpuan|mahanap)
tidak (?:dapat )?(?:ditemukan|dijumpai|ditemui)|không (?:tìm thấy|tồn tại)
غير موجودة?|لم يتم العثور|(?:پیدا|یافت) نشد|לא נמצא|אינו קיים|नहीं मिला|পাওয়া যায়নি
ไม่พบหน้า\\S*|찾을 수 없(?:습니다|음)|존재하지 않(?:습니다|는 페이지입니다)
(?:お探しの|指定された|ご指定の)?(?:ページ|記事)[がは]見つかりません(?:でした)?|ページ[がは]存在しません
(?:[您你](?:所?要?[访訪][问問]|要找|[请請]求)的|[该該此])?[页頁网網][面页頁](?:不存在|未找到|[没沒]有?找到|找不到)了?
(?:找不到|未找到|[无無]法找到)(?:[该該此]|[您你]要的)?[页頁网網][面页頁]
"""
# What is missing, if it is not a page. Programs report some of these as missing too, so an article
# may have such a message as its title.
_THING = """
article|post|product|item|content|document|resource|file|directory|object|job|category|event|listing
artikel|inhalt|produkt|datei|objekt|producto|archivo|produit|fichier|prodotto
"""
_PAGE = """
page|webpage|url|seite
página|pagina|pàgina|páxina|bladsy|sida|sidan|side|siden|síða|síðan|sivu
sivua|lehte|lehekülge|lapa|puslapis|strona|strony|stránka|stránku|stran|strani|stranica|oldal|sayfa
səhifə|σελίδα|faqja|orria|страница|страницы|страницата|сторінка|сторінку|tudalen|ukurasa|pahina
halaman|trang|الصفحة|صفحة|صفحه|הדף|העמוד|דף|पृष्ठ|पेज|페이지를|페이지가|페이지
"""
# The other words that such a notice has. Words of one or two letters need no entry.
_AROUND_NOTICE = """
404|410|http|error|oops|ooops|whoops|ups|oups|hoppla|oeps|sorry|unfortunately|but|the|this|that|you
your|are|were|was|has|have|does|doesn|can|could|couldn|did|looking|for|requested|seems|looks|like
here|server|site|anymore|fehler|die|diese|der|wurde|konnte|kann|werden|leider|angeforderte|gesuchte
gewünschte|entschuldigung|erreur|cette|est|demandée|que|vous|cherchez|recherchez|désolé|esta|buscas
busca|solicitada|sentimos|siento|erro|procura|errore|questa|richiesta|eroare|fout|deze|kon|kan|fel
kunde|fejl|feil|blev|ble|kunne|virhe|etsimääsi|błąd|chyba|hiba|keresett|hata|aradığınız|σφάλμα
ошибка|запрашиваемая|такой|помилка|грешка|ang|lỗi|خطأ|على|שגיאה|エラー|错误|抱歉|对不起|요청하신|죄송합니다
"""
# Regular expressions for what a notice says to its visitor, and an article about it does not.
_TO_VISITOR = """
sorry|\\b(?:wh|o)o+ps|unfortunately|looking for|you(?:'ve| have)? (?:requested|followed|tried)
(?:back|go|return|head) (?:back|home|to (?:the |our )?home)|try (?:a |the |our |using the )?search
(?:may|might) have (?:been )?(?:moved|removed|deleted)|leider|entschuldigung|hoppla|startseite
désolé|\\boups|lo sentimos|desculpe|spiacenti|helaas|tyvärr|beklager|przepraszamy|извините
к сожалению|申し訳|抱歉|对不起|죄송
"""
_LOG_IN = """
(?:log|sign)(?:ged|ed)?[ -]?(?:in|on)\\b|authenticat|session (?:has )?expired|password.protected
anmeld|einlogg|angemeldet|connexion|connecte[rz]|identifie[rz]|inici(?:ar?|e|o de) ses+i[oó]
iniciar sessão|entrar\\b|acceder|acceso\\b|accedi\\b|accesso\\b|autentifica|inlogg|aanmeld|logga in
logg inn|log ind|kirjaudu|innskrá|logi sisse|prisijung|zaloguj|logowanie|přihl[aá][sš]|prihl[aá]s
prijav|bejelentkez|belépés|giriş|oturum aç|σύνδεση|είσοδος|вход|войти|авториз|вхід|увійти|masuk\\b
đăng nhập|تسجيل الدخول|ورود|התחבר|כניסה|लॉग ?इन|เข้าสู่ระบบ|로그인|ログイン|サインイン|登录|登入|登錄
"""


def _entries(text: str) -> str:
    return "|".join(text.strip().splitlines())


PAGE_WORDS = frozenset(_entries(_PAGE).split("|"))
THING_WORDS = frozenset(_entries(_THING).split("|"))
NOTICE_WORDS = PAGE_WORDS | THING_WORDS | frozenset(_entries(_AROUND_NOTICE).split("|"))


@cache
def not_found_pattern() -> re.Pattern[str]:
    """Compiled on first use, since most crawls meet no page that is short enough to need it."""
    return re.compile(_entries(_NOT_FOUND))


@cache
def to_visitor_pattern() -> re.Pattern[str]:
    """Match an apology, or advice on where to go instead."""
    return re.compile(_entries(_TO_VISITOR))


@cache
def log_in_pattern() -> re.Pattern[str]:
    """Match the start of a word for logging in. A Latin word must not begin earlier."""
    return re.compile(f"(?<![a-z])(?:{_entries(_LOG_IN)})")
