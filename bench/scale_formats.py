"""Writes the invented export of `scale_export` as FHIR Bulk NDJSON and as OMOP tables: the same rows in each."""

import base64
import csv
import functools
from collections.abc import Iterable, Iterator

from scale_export import Export, Files, rows_at

Row = list[str]

LAB_CATEGORY = (
    '[{"coding":[{"system":"http://terminology.hl7.org/CodeSystem/observation-category",'
    '"code":"laboratory"}]}]'
)
FIRST_DRUG_CONCEPT = 1_000_000


def rows(chunks: Iterator[str]) -> Iterator[Row]:
    """The fields of MIMIC's lines, in the order of `scale_export.HEADERS`."""
    return csv.reader(
        line for chunk in chunks for line in chunk.splitlines(keepends=True)
    )


@functools.cache
def instant(time: str) -> str:
    return time.replace(" ", "T") + "Z" if " " in time else time + "T00:00:00Z"


def fhir(fraction: float) -> Files:
    """JSON is formatted by hand, which is several times faster; no invented value needs escaping."""
    export = Export(rows_at(fraction))

    def start(kind: str, row: Row) -> str:
        return f'{{"resourceType":"{kind}","id":"{row[0]}","subject":{{"reference":"Patient/{row[1]}"}}'

    return {
        "Patient.ndjson": (
            f'{{"resourceType":"Patient","id":"{row[1]}","gender":"{"female" if row[2] == "F" else "male"}",'
            f'"birthDate":"{row[3][:10]}"}}\n'
            for row in rows(export.patients())
        ),
        "DocumentReference.ndjson": (
            f'{start("DocumentReference", row)},"status":"current","type":{{"text":"{row[6]}"}},'
            f'"date":"{instant(row[4] or row[3])}","content":[{{"attachment":{{"contentType":"text/plain",'
            f'"data":"{base64.b64encode(row[10].encode()).decode()}"}}}}]}}\n'
            for row in rows(export.notes())
        ),
        "Observation.ndjson": (
            f'{start("Observation", row)},"status":"final","category":{LAB_CATEGORY},'
            f'"code":{{"text":"Analyte {row[3]}"}},"effectiveDateTime":"{instant(row[4])}",'
            f'"valueQuantity":{{"value":{row[6]},"unit":"{row[7]}"}}}}\n'
            for row in rows(export.labs())
        ),
        "MedicationRequest.ndjson": (
            f'{start("MedicationRequest", row)},"status":"completed","intent":"order",'
            f'"medicationCodeableConcept":{{"text":"{row[7]}"}},"authoredOn":"{instant(row[4])}",'
            f'"dosageInstruction":[{{"timing":{{"repeat":{{"boundsPeriod":{{"start":"{instant(row[4])}",'
            f'"end":"{instant(row[5])}"}},"frequency":1,"period":1,"periodUnit":"d"}}}},"route":{{"text":"PO"}},'
            f'"doseAndRate":[{{"doseQuantity":{{"value":40,"unit":"mg"}}}}]}}]}}\n'
            for row in rows(export.prescriptions())
        ),
    }


def omop(fraction: float) -> Files:
    export = Export(rows_at(fraction))
    drugs: dict[str, int] = {}

    def table(header: str, lines: Iterable[str]) -> Iterator[str]:
        yield header + "\n"
        yield from lines

    def drug_concept(name: str) -> int:
        return drugs.setdefault(name, FIRST_DRUG_CONCEPT + len(drugs))

    def concepts() -> Iterator[str]:
        yield "8840,milligram per deciliter,Unit,UCUM,mg/dL\n"
        for row in rows(export.lab_items()):
            yield f"{row[1]},{row[2]},Measurement,LOINC,{row[1]}-0\n"
        for name, concept in drugs.items():
            yield f"{concept},{name} 40 MG Oral Tablet,Drug,RxNorm,{concept}\n"

    return {
        "person.csv": table(
            "person_id,gender_concept_id,year_of_birth,month_of_birth,day_of_birth",
            (
                f"{row[1]},{8532 if row[2] == 'F' else 8507},{row[3][:10].replace('-', ',')}\n"
                for row in rows(export.patients())
            ),
        ),
        "note.csv": table(
            "note_id,person_id,note_date,note_datetime,note_type_concept_id,note_class_concept_id,note_title,note_text",
            (
                f'{row[0]},{row[1]},{row[3]},{row[4]},32817,0,{row[6]},"{row[10]}"\n'
                for row in rows(export.notes())
            ),
        ),
        "measurement.csv": table(
            "measurement_id,person_id,measurement_concept_id,measurement_date,measurement_datetime,"
            "measurement_type_concept_id,value_as_number,unit_concept_id,unit_source_value",
            (
                f"{row[0]},{row[1]},{row[3]},{row[4][:10]},{row[4]},32817,{row[6]},8840,{row[7]}\n"
                for row in rows(export.labs())
            ),
        ),
        "drug_exposure.csv": table(
            "drug_exposure_id,person_id,drug_concept_id,drug_exposure_start_date,drug_exposure_end_date,"
            "verbatim_end_date,drug_type_concept_id,sig,route_source_value",
            (
                f"{row[0]},{row[1]},{drug_concept(row[7])},{row[4][:10]},{row[5][:10]},{row[5][:10]},32838,1 daily,PO\n"
                for row in rows(export.prescriptions())
            ),
        ),
        # Last, when the drugs are known.
        "concept.csv": table(
            "concept_id,concept_name,domain_id,vocabulary_id,concept_code", concepts()
        ),
    }


FORMATS = {"fhir": fhir, "omop": omop}
