import type { Chart, Patient } from "../api";
import { useEvidence } from "../evidence";
import { formatDay, identifierOf, joinKnown, nameOf, sexOf } from "../format";
import { Icon } from "./icon";

/** An entry which records that someone asked and found none. */
const NO_ALLERGY = /^(no known|nkd?a\b)/i;

export function Banner({ patient, chart, warnings }: { patient: Patient; chart: Chart; warnings: string[] }) {
  const areAllergiesUnread = warnings.some((warning) => warning.startsWith("Allergies"));
  const [patientClass, allergyClass] = [useEvidence("patient"), useEvidence("allergies")];
  return (
    <section class="banner" aria-label="Patient">
      <div>
        <h1>{nameOf(patient)}</h1>
        <p class={`muted ${patientClass(0, "")}`}>
          {joinKnown([
            chart.age === null ? null : formatAge(chart.age),
            sexOf(patient),
            patient.born && `Born ${formatDay(patient.born)}`,
            patient.died && `Died ${formatDay(patient.died)}`,
            patient.name && identifierOf(patient),
          ])}
        </p>
      </div>
      <div class="allergies">
        <h2 class="label">Allergies</h2>
        <ul>
          {areAllergiesUnread ? (
            <li class="allergy">Could not be read in full</li>
          ) : (
            chart.allergies.length === 0 && <li>Not recorded</li>
          )}
          {chart.allergies.map((allergy, index) =>
            NO_ALLERGY.test(allergy) ? (
              <li class={allergyClass(index, allergy)}>{allergy}</li>
            ) : (
              <li class={`allergy ${allergyClass(index, allergy)}`}>
                <Icon name="warning" />
                {allergy}
              </li>
            ),
          )}
        </ul>
      </div>
    </section>
  );
}

function formatAge(years: number): string {
  return years === 0 ? "Under 1 year" : years === 1 ? "1 year" : `${String(years)} years`;
}
