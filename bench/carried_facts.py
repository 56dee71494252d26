"""The values and doses of a draft that builds on earlier notes, and the drugs that a summary leaves out.

A test's value must be that test's, and a dose that drug's. Any other number must stand somewhere in the
chart or its notes. Dates, times and counts of days move with the calendar, and are not audited.
"""

import re
from collections.abc import Iterator

from client import Json

Drugs = dict[str, set[str]]
Fact = tuple[str, str, bool]

NUMBER = r"(?<![\d.])\d+(?:\.\d+)?"
MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
CALENDAR = "|".join(
    [
        r"\b\d{4}-\d\d-\d\d(?:t\d\d:\d\d)?",
        r"(?<![\d./])(?:[0-2]?\d|3[01])/(?:[0-2]?\d|3[01])(?:/\d{2,4})?(?: \d{4})?(?!\.?\d)",
        rf"\b{MONTH}\.? \d\d?\b(?:, \d{{4}})?|\b\d\d?(?:st|nd|rd|th)? {MONTH}\b",
        r"\b\d\d?:\d\d\b",
        r"\b(?:pod|hd|d|day)[ :#]*\d+\b|\b\d+ days? ago",
        r"^\s*\d+[.)] ",
    ]
)
# From one unit to another, in both directions.
WEIGHT = [2.20462]
FACTORS = {
    "creatinine": [88.4],
    "glucose": [18.0],
    "urea nitrogen": [2.8],
    "hemoglobin": [10.0],
    "hematocrit": [100.0],
    "albumin": [10.0],
    "bilirubin": [17.1],
    "calcium": [4.0],
    "magnesium": [2.43],
    "phosph": [3.1],
    "platelet": [1000.0],
    "white blood": [1000.0],
    "weight": WEIGHT,
}
MILLIGRAMS = {"mcg": 0.001, "mg": 1.0, "g": 1000.0, "gm": 1000.0}
DOSE = rf"({NUMBER})(?:-({NUMBER}))? ?(mcg|mg|gm|g|units?|meq)\b(?!/d?l)"
ORDER_LISTS = ["medications", "orders", "past_orders", "home_medications"]


def builds_on_notes(note_type: str, chart: Json) -> bool:
    types = [note.get("type", "").lower() for note in chart.get("notes", [])]
    return is_summary(note_type, chart) or note_type.lower() in types


def is_summary(note_type: str, chart: Json) -> bool:
    return "discharge" in note_type.lower() and bool(chart.get("admitted"))


def plain(text: str) -> str:
    return re.sub(r"(?<=\d),(?=\d{3}\b)", "", text.lower())


def numbers(text: str) -> set[float]:
    return {float(it) for it in re.findall(NUMBER, text)}


def rounds_to(written: str, values: set[float]) -> bool:
    half = 0.5 * 10.0 ** -len(written.partition(".")[2]) + 1e-9
    return any(abs(float(written) - value) <= half for value in values)


def converted(result: Json) -> set[float]:
    """A result's numbers, in each unit that a note may use."""
    name, own = result["name"].lower(), numbers(str(result["value"]))
    if "temp" in name:
        return own | {it * 1.8 + 32 for it in own} | {(it - 32) / 1.8 for it in own}
    factors = [it for key, all_ in FACTORS.items() if key in name for it in all_]
    return own | {it * by**power for it in own for by in factors for power in (1, -1)}


def order_text(order: Json | str) -> str:
    if isinstance(order, str):
        return plain(order)
    parts = [order.get(key) for key in ("name", "dose", "route", "frequency")]
    return plain(" ".join(str(part) for part in parts if part))


def milligrams(text: str) -> set[float]:
    return {
        round(float(amount) * MILLIGRAMS.get(dose[3], 1.0), 6)
        for dose in re.finditer(DOSE, text)
        for amount in (dose[1], dose[2])
        if amount
    }


def ingredients(text: str, drugs: Drugs) -> set[str]:
    return {it for word in re.findall("[a-z]+", text) for it in drugs.get(word, ())}


def figures(text: str, chart: Json, drugs: Drugs, tests: list[str]) -> Iterator[Fact]:
    """`tests` holds a pattern for each test's names."""
    text = plain(text)
    noted = plain("\n".join(it["text"] for it in chart.get("notes", []))).split("\n")
    orders = [order_text(it) for key in ORDER_LISTS for it in chart.get(key, [])]
    results = chart.get("labs", []) + chart.get("vitals", [])

    def without(spans: list[tuple[int, int]]) -> str:
        rest = text
        for start, end in spans:
            rest = rest[:start] + ";" * (end - start) + rest[end:]
        return rest

    spans = []
    for dose in re.finditer(rf"\b(?=([a-z]+)((?: [a-z()]+)?,? {DOSE}))", text):
        if drug := drugs.get(dose[1]):
            lines = [it for it in orders + noted if drug & ingredients(it, drugs)]
            # Notes often leave the unit out.
            known = {it for line in lines for it in milligrams(line)}
            bare = {it for line in lines if line in noted for it in numbers(line)}
            is_known = milligrams(dose[2]) <= known or numbers(dose[2]) <= bare
            yield "dose", dose[1] + dose[2], is_known
            spans.append(dose.span(2))
    text = re.sub(CALENDAR, ";", without(spans), flags=re.MULTILINE)

    # "BUN/Cr 9/0.6" gives each test its own value.
    text = re.sub(rf"\b([a-z]+)/([a-z]+) ({NUMBER})/({NUMBER})", r"\1 \3, \2 \4", text)
    further = rf"(?:(?: on admission| on ;)?(?:, (?:peak|nadir|last) | ?(?:->|<-|→) ?| \(){NUMBER})*"
    for names in tests:
        named = re.compile(rf"\b(?:{names})\b")
        own = [it for it in results if named.search(it["name"].lower())]
        charted = {value for it in own for value in converted(it)}
        # A line of figures alone is a panel in its usual shape.
        lines = [it for it in noted if named.search(it) or not re.search("[a-z]", it)]
        said = numbers(" ".join(lines))
        series = rf"{named.pattern}(?: is| was| of)?[ :=]+({NUMBER}{further})(?![\d.]* ?(?:(?:mg|meq|g)\b(?!/)|% inhal))"
        for found in re.finditer(series, text):
            for value in re.findall(NUMBER, found[1]):
                yield (
                    "value",
                    found[0],
                    float(value) in said or rounds_to(value, charted),
                )
        text = re.sub(series, ";", text)

    others = [chart.get(key) for key in ("age", "problems", "allergies")]
    others += [it["name"] for it in chart.get("procedures", []) + results]
    others += [(it["specimen"], it["result"]) for it in chart.get("microbiology", [])]
    said = numbers(plain(" ".join([*noted, *orders, str(others)])))
    charted = {value for it in results for value in converted(it)}
    for found in re.finditer(NUMBER, text):
        place = text[max(found.start() - 15, 0) : found.end() + 5]
        yield "value", place, float(found[0]) in said or rounds_to(found[0], charted)


def accounted(text: str, chart: Json, drugs: Drugs) -> Iterator[Fact]:
    """Whether the summary's medication list names each home drug and active scheduled order."""
    listed = plain(text).partition("discharge medications")[2].partition("\n\n")[0]
    words = set(re.findall("[a-z]+", listed))
    active = chart.get("orders") or chart.get("medications", [])
    scheduled = [
        it
        for it in active
        if "prn" not in order_text(it)
        and (isinstance(it, str) or not it.get("as_needed"))
    ]
    for order in chart.get("home_medications", []) + scheduled:
        name = plain(order if isinstance(order, str) else order["name"])
        own = re.findall("[a-z]{3,}", name)
        # "Insulin" alone does not account for glargine.
        telling = own[:2] if own[:1] == ["insulin"] else own[:1]
        active_part = ingredients(name, drugs) - {"insulin"}
        is_named = set(telling) <= words or (
            bool(active_part) and active_part <= ingredients(listed, drugs)
        )
        yield "listed drug", name, is_named


def self_test(drugs: Drugs, tests: list[str]) -> None:
    chart: Json = {
        "admitted": "2031-03-02T13:00",
        "orders": [
            {"name": "Vancomycin", "dose": "1000 mg"},
            {"name": "Senna", "dose": "8.6 mg", "as_needed": True},
        ],
        "home_medications": [{"name": "Furosemide", "dose": "40 mg"}],
        "labs": [
            {"name": "Creatinine", "value": "1.24"},
            {"name": "Potassium", "value": "4.1"},
        ],
        "vitals": [{"name": "Temperature", "value": "37.0"}],
        "notes": [{"type": "Progress", "text": "Cr 2.9. Drain 65 mL.\nLasix 20 IV"}],
    }
    course = "3/4, POD 7: Cr 2.9 on admission, last 1.2. Cr 110. T 98.6. Drain 65 mL. Lasix 20 mg."
    listed = ["vancomycin 1 g", "Lasix 40 mg"]

    def caught(course: str, listed: list[str]) -> list[str]:
        text = f"{course}\n\nDischarge medications:\n" + "\n".join(listed)
        found = [*figures(text, chart, drugs, tests), *accounted(text, chart, drugs)]
        return [kind for kind, _, is_supported in found if not is_supported]

    assert caught(course, listed) == [], caught(course, listed)
    planted = {
        "value": [
            "Cr 4.1",
            "K 2.9",
            "Cr 2.9, peak 4.1",
            "Drain 80 mL",
            "T 101.2",
            "K/Cr 4.1/4.1",
        ],
        "dose": ["Vancomycin 40 mg", "vancomycin 1 mg", "Lasix 1,000 mg"],
    }
    for kind, sentences in planted.items():
        for sentence in sentences:
            assert caught(f"{course} {sentence}", listed) == [kind], sentence
    for kept in listed:
        assert caught(course, [kept]) == ["listed drug"], kept
