"""Typed values, each with one spelling: 9 pm is 21:00, and three days are 72 hours."""

import re
from functools import cache
from typing import NamedTuple

from lucid.text.dates import ENGLISH_MONTHS


class Value(NamedTuple):
    kind: str  # values of one kind compete for the same place
    key: str


# A kind, a size, and its spellings.
_UNITS = """
duration 0.001 ms millisecond milliseconds
duration 1 s sec secs second seconds sekunden segundos secondes секунд 秒 초
duration 60 min mins minute minutes minuten minuto minutos minuti мин минут минуты 分钟 分鐘 分 분
duration 3600 h hr hrs hour hours stunde stunden
duration 3600 hora horas heure heures ore час часа часов 小时 小時 時間 시간
duration 86400 d day days tag tage tagen día días dia dias jour jours giorni день дня дней 天 日間
duration 604800 wk week weeks woche wochen semana semanas semaine semaines недели недель 周 週間 주
duration 2592000 month months monat monate monaten
duration 2592000 mes meses mois месяц месяца месяцев 个月 ヶ月 개월
duration 31536000 yr yrs year years jahr jahre jahren año años ano anos ans года лет 年 년
percent 1 % percent pct prozent процентов
bps 1 bps
bits 1 Kb kbit
bits 1e3 Mb mbit
bits 1e6 Gb gbit
size 1 kb
size 1e3 mb
size 1e6 gb gigabyte gigabytes
size 1e9 tb terabyte terabytes
length 0.001 mm millimetre millimetres millimeter millimeters
length 0.01 cm centimetre centimetres centimeter centimeters
length 1 m metre metres meter meters
length 1000 km kilometre kilometres kilometer kilometers 公里
length 0.0254 inch inches
length 0.3048 ft foot feet
length 1609.344 mi mile miles
mass 0.001 mg milligram milligrams
mass 1 g gram grams gramm 克
mass 1000 kg kilo kilos kilogram kilograms 公斤
mass 453.59237 lb lbs
volume 1 ml millilitre millilitres milliliter milliliters
volume 1000 l litre litres liter liters
temperature 1 ° °c celsius degree degrees grad grados 度
fahrenheit 1 °f fahrenheit
dollars 1 $ usd dollar dollars
euros 1 € eur euro euros
pounds 1 £ gbp pound pounds
yuan 1 ¥ 元 块 rmb cny yuan 円 yen jpy
roubles 1 ₽ руб рублей рубля rub
rupees 1 ₹ inr rupee rupees
won 1 ₩ 원 krw
pixels 1 px pixel pixels
points 1 pt
characters 1 char chars character characters zeichen 字
watts 1 w watt watts
"""
# From zero up. A dash stands for a word that means something else in English.
_COUNTING = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen"
    " sixteen seventeen eighteen nineteen twenty",
    "- eins zwei drei vier fünf sechs sieben acht neun zehn - zwölf dreizehn vierzehn fünfzehn",
    "- - dos tres cuatro cinco seis siete ocho nueve diez - doce trece catorce quince",
    "- - deux trois quatre cinq - - huit neuf dix onze douze treize quatorze quinze",
    "- один два три четыре пять шесть семь восемь девять десять",
)
_TENS = "thirty forty fifty sixty seventy eighty ninety"
_WEEKDAYS = (
    "monday tuesday wednesday thursday friday saturday sunday",
    "mondays tuesdays wednesdays thursdays fridays saturdays sundays",
    "mon tue wed thu fri - -",
    "montag dienstag mittwoch donnerstag freitag samstag sonntag",
    "montags dienstags mittwochs donnerstags freitags samstags sonntags",
    "lunes martes miércoles jueves viernes sábado domingo",
    "lundi mardi mercredi jeudi vendredi samedi dimanche",
    "понедельник вторник среду четверг пятницу субботу воскресенье",
    "понедельникам вторникам средам четвергам пятницам субботам воскресеньям",
    "周一 周二 周三 周四 周五 周六 周日",
    "星期一 星期二 星期三 星期四 星期五 星期六 星期日",
    "月曜 火曜 水曜 木曜 金曜 土曜 日曜",
    "월요일 화요일 수요일 목요일 금요일 토요일 일요일",
)
NUMBER_WORDS, WEEKDAYS = _COUNTING[0].split(), _WEEKDAYS[0].split()
_MULTIPLIERS = {"k": 1e3, "hundred": 100, "thousand": 1e3, "million": 1e6, "万": 1e4, "만": 1e4}
_CLOCK_WORDS = ("am", "pm", "a.m", "p.m", "uhr", "o'clock", "点", "時", "시")

_SHAPES = (
    r"(?P<date>\d{4}[-/.]\d\d?[-/.]\d\d?(?:T[\d:.+Z-]+)?|\d\d?[./]\d\d?[./]\d{4})"
    r"|(?P<ip>\d{1,3}(?:\.\d{1,3}){3}(?:/\d\d?)?)|(?P<version>v\d+(?:\.\d+)*|\d+(?:\.[\dx]+){2,})"
    r"|(?P<email>[\w.+-]+@[\w-]+(?:\.[\w-]+)+)|(?P<path>(?:~|\.{1,2}|\$\w+|%\w+%"
    r"|[A-Za-z]:)?[/\\][^\d\s].*|[\w.-]+/(?:[\w./-]*/|[\w/-]+\.\w+)?)"
    r"|(?P<host>(?:[\w-]+\.)+(?:com|org|net|io|dev|ai|app|co|de|cn|uk|local|lan|internal"
    r"|test)(?:/.*)?)|(?P<colour>#[0-9a-fA-F]{6})"
)


@cache
def units() -> dict[str, tuple[str, float]]:
    """Return the kind and the size of each unit, by its spelling."""
    rows = (line.split() for line in _UNITS.strip().split("\n"))
    return {name: (kind, float(size)) for kind, size, *names in rows for name in names}


@cache
def spelled_values() -> dict[str, Value]:
    """Return the words that are values: numbers, weekdays, months and a few times."""
    table = {"noon": Value("time", "12:00"), "midnight": Value("time", "00:00")}
    table |= {"half": Value("percent", "50 percent"), "dozen": Value("number", "12")}
    for row in _COUNTING:
        table |= {word: Value("number", str(n)) for n, word in enumerate(row.split())}
    table |= {word: Value("number", str(30 + 10 * n)) for n, word in enumerate(_TENS.split())}
    for row in _WEEKDAYS:
        days = zip(row.split(), WEEKDAYS, strict=True)
        table |= {word: Value("weekday", day) for word, day in days}
    for month in ENGLISH_MONTHS:
        table[month] = table[month[:3]] = Value("month", month)
    del table["-"], table["may"]
    return table


def written_value(chunk: str) -> Value | None:
    """Return the value that a chunk of text with no spaces in it spells, if it spells one."""
    if shape := re.fullmatch(_SHAPES, chunk):
        kind = shape.lastgroup or ""
        key = chunk.rstrip("/") if kind == "path" else chunk.lower().rstrip("/")
        return Value(kind, key.removeprefix("v") if kind == "version" else key)
    if clock := re.fullmatch(r"([012]?\d)[:h]([0-5]\d)", chunk):
        return Value("time", f"{int(clock[1]):02}:{clock[2]}")
    if number := re.fullmatch(r"[+~#]?(-?\d[\d,.]*)(?:st|nd|rd|th)?", chunk):
        grouped = re.fullmatch(r"-?[1-9]\d{0,2}(?:,\d{3})+(?:\.\d+)?", number[1])
        return Value("number", number[1].replace(",", "") if grouped else number[1])
    return None


def with_suffix(value: Value, suffix: str) -> Value | None:
    """Return a number or a time, joined with the unit, multiplier or "pm" that follows it."""
    if suffix in _CLOCK_WORDS:
        clock = re.fullmatch(r"(\d\d?)(?:[:.](\d\d))?", value.key)
        if not clock or int(clock[1]) > 24:
            return None
        hour = int(clock[1])
        if suffix[0] in "ap" and hour <= 12:
            hour = hour % 12 + 12 * (suffix[0] == "p")
        return Value("time", f"{hour:02}:{clock[2] or '00'}")
    if value.kind != "number" or not re.fullmatch(r"-?\d{1,15}(?:[.,]\d+)?", value.key):
        return None
    amount = float(value.key.replace(",", "."))
    if suffix in _MULTIPLIERS:
        return Value("number", f"{amount * _MULTIPLIERS[suffix]:.15g}")
    if suffix in units():
        kind, size = units()[suffix]
        return Value(kind, f"{amount * size:.15g} {kind}")
    return None
