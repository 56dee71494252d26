"""Writes an invented export in MIMIC-III's layout, at any fraction of its size."""

import itertools
import random
from collections.abc import Iterable, Iterator
from datetime import datetime, timedelta
from pathlib import Path

ROWS = {
    "PATIENTS": 46_520,
    "NOTEEVENTS": 2_083_180,
    "LABEVENTS": 27_854_055,
    "PRESCRIPTIONS": 4_156_450,
}
LAB_ITEMS = 753
HOURS = 24 * 365 * 2
STAY_HOURS = 24 * 30

VOCABULARY = """the and with of no was is to in on for at patient pain given noted continue plan left right normal
stable denies history chest blood pressure heart rate lungs clear abdomen soft tender edema pulses alert oriented
sounds urine output fluid dose daily tolerated overnight morning family updated team aware monitor follow culture
pending wound dressing clean dry intact drain line placed removed oxygen room air cough fever nausea diet advanced
ambulating assist sleep comfortable mild moderate severe acute chronic failure renal cardiac pulmonary infection
sepsis pneumonia effusion opacity unchanged improved worse since prior study compared tube position ventilator
weaned sedation held started stopped increased decreased repeat labs repleted glucose insulin sliding scale bowel
skin breakdown turned neuro exam pupils equal reactive follows commands moves all extremities rhythm sinus ectopy
murmur bilateral lower upper lobe base small large evidence without likely consistent possible recommend consult
surgery discharge home rehab tomorrow today yesterday remains appears reports states discussed risks benefits"""
WORDS = VOCABULARY.split()
CATEGORIES = (
    ["Nursing/other"] * 8
    + ["Radiology"] * 5
    + ["Nursing", "Nursing", "Physician ", "ECG", "Echo"]
)

HEADERS = {
    "PATIENTS": "ROW_ID,SUBJECT_ID,GENDER,DOB,DOD,DOD_HOSP,DOD_SSN,EXPIRE_FLAG",
    "D_LABITEMS": "ROW_ID,ITEMID,LABEL,FLUID,CATEGORY,LOINC_CODE",
    "NOTEEVENTS": "ROW_ID,SUBJECT_ID,HADM_ID,CHARTDATE,CHARTTIME,STORETIME,CATEGORY,DESCRIPTION,CGID,ISERROR,TEXT",
    "LABEVENTS": "ROW_ID,SUBJECT_ID,HADM_ID,ITEMID,CHARTTIME,VALUE,VALUENUM,VALUEUOM,FLAG",
    "PRESCRIPTIONS": "ROW_ID,SUBJECT_ID,HADM_ID,ICUSTAY_ID,STARTDATE,ENDDATE,DRUG_TYPE,DRUG,DRUG_NAME_POE,"
    "DRUG_NAME_GENERIC,FORMULARY_DRUG_CD,GSN,NDC,PROD_STRENGTH,DOSE_VAL_RX,DOSE_UNIT_RX,FORM_VAL_DISP,"
    "FORM_UNIT_DISP,ROUTE",
}

Files = dict[str, Iterable[str]]


def rows_at(fraction: float) -> dict[str, int]:
    return {table: round(count * fraction) for table, count in ROWS.items()}


def write_files(folder: Path, files: Files) -> None:
    """The folder gets its name only when complete, so that one which exists can be reused."""
    unfinished = folder.with_name(folder.name + ".unfinished")
    unfinished.mkdir(parents=True, exist_ok=True)
    for name, lines in files.items():
        with (unfinished / name).open("w", buffering=1 << 20) as file:
            file.writelines(lines)
    unfinished.rename(folder)


def mimic(fraction: float) -> Files:
    export = Export(rows_at(fraction))
    tables = {
        "PATIENTS": export.patients(),
        "D_LABITEMS": export.lab_items(),
        "NOTEEVENTS": export.notes(),
        "LABEVENTS": export.labs(),
        "PRESCRIPTIONS": export.prescriptions(),
    }
    return {
        f"{name}.csv": itertools.chain([HEADERS[name] + "\n"], lines)
        for name, lines in tables.items()
    }


class Export:
    """Each patient has one stay. Its share of the rows is log-normal, so a few have hundreds of notes."""

    def __init__(self, rows: dict[str, int]) -> None:
        self.rows = rows
        self.random = random.Random(0)
        self.ids = self.random.sample(range(1, rows["PATIENTS"] + 1), rows["PATIENTS"])
        self.weights = [self.random.lognormvariate(0, 1) for _ in self.ids]
        self.admitted = {
            patient: self.random.randrange(HOURS - STAY_HOURS - 96)
            for patient in self.ids
        }
        self.times = [
            str(datetime(2150, 1, 1) + timedelta(hours=hour)) for hour in range(HOURS)
        ]
        self.days = [time[:10] + " 00:00:00" for time in self.times]

    def patients(self) -> Iterator[str]:
        for patient in sorted(self.ids):
            born = datetime(2065, 1, 1) + timedelta(
                days=self.random.randrange(65 * 365)
            )
            yield f'{patient},{patient},"{self.random.choice("FM")}",{born},,,,0\n'

    def lab_items(self) -> Iterator[str]:
        for item in range(LAB_ITEMS):
            yield f'{item + 1},{50_000 + item},"Analyte {item}","{"Urine" if item % 7 == 6 else "Blood"}","Chemistry",\n'

    def notes(self) -> Iterator[str]:
        """A few clauses are in most notes and most in few, and no two notes join them alike."""
        clauses = self.skewed([self.clause() for _ in range(200_000)], 1_000_000)
        owners = [
            patient
            for patient, count in self.shares("NOTEEVENTS")
            for _ in range(count)
        ]
        self.random.shuffle(owners)
        for row, patient in enumerate(owners, 1):
            hour = self.admitted[patient] + self.random.randrange(STAY_HOURS)
            category = self.random.choice(CATEGORIES)
            times = (
                ","
                if category in ("ECG", "Echo")
                else f"{self.times[hour]},{self.times[hour + 1]}"
            )
            text = "".join(
                self.random.choices(clauses, k=self.random.randrange(10, 66))
            )
            yield f'{row},{patient},{patient},{self.days[hour][:10]},{times},"{category}","Report",17,,"{text}"\n'

    def labs(self) -> Iterator[str]:
        items = self.skewed([str(50_000 + item) for item in range(LAB_ITEMS)], 10_000)
        values = [f"{self.random.uniform(0, 150):.1f}" for _ in range(5_000)]
        results = [
            f'"{value}",{value},"mg/dL",{self.random.choice(["", "", "abnormal"])}'
            for value in values
        ]
        rows = itertools.count(1)
        for patient, count in self.shares("LABEVENTS"):
            stay = self.times[
                self.admitted[patient] : self.admitted[patient] + STAY_HOURS : 4
            ]
            drawn = zip(
                *(
                    self.random.choices(pool, k=count)
                    for pool in (items, stay, results)
                ),
                strict=True,
            )
            yield "".join(
                [
                    f"{next(rows)},{patient},{patient},{item},{time},{result}\n"
                    for item, time, result in drawn
                ]
            )

    def prescriptions(self) -> Iterator[str]:
        syllables = [consonant + vowel for consonant in "bdlmrtvz" for vowel in "aio"]
        names = [
            "".join(self.random.choices(syllables, k=4)).title() + "mide"
            for _ in range(4_500)
        ]
        details = (
            '"TAB40","008208","51079007320","40mg Tablet","40","mg","1","TAB","PO"'
        )
        drugs = self.skewed(
            [f'"MAIN","{name}","{name}","{name}",{details}' for name in names], 50_000
        )
        rows = itertools.count(1)
        for patient, count in self.shares("PRESCRIPTIONS"):
            for drug in self.random.choices(drugs, k=count):
                start = self.admitted[patient] + self.random.randrange(STAY_HOURS)
                yield f"{next(rows)},{patient},{patient},,{self.days[start]},{self.days[start + 72]},{drug}\n"

    def clause(self) -> str:
        words = self.random.choices(WORDS, k=self.random.randrange(3, 12))
        if self.random.random() < 0.3:
            words.append(str(self.random.randrange(200)))
        return " ".join(words).capitalize() + self.random.choice(
            [". ", ". ", ", ", ".\n"]
        )

    def skewed(self, items: list[str], size: int) -> list[str]:
        """A pool that holds the item of rank r in proportion to 1/r, for quick uniform draws."""
        return self.random.choices(
            items, [1 / rank for rank in range(1, len(items) + 1)], k=size
        )

    def shares(self, table: str) -> Iterator[tuple[int, int]]:
        scale = self.rows[table] / sum(self.weights)
        ends = [round(total * scale) for total in itertools.accumulate(self.weights)]
        return zip(
            self.ids,
            (end - start for start, end in itertools.pairwise([0, *ends])),
            strict=True,
        )
