import { useLayoutEffect, useRef } from "preact/hooks";
import type { Chart, Gap, Patient } from "../api";
import { useEvidence } from "../evidence";
import { formatDay, identifierOf, joinKnown, nameOf, sexOf } from "../format";
import { Icon } from "./icon";

/** An entry which records that someone asked and found none. */
const NO_ALLERGY = /^(no known|nkd?a\b)/i;

const PRONOUNS = { she: "she/her", he: "he/him", they: "they/them" };
const DAY_MS = 86_400_000;

interface Props {
  patient: Patient;
  chart: Chart;
  /** The chart's time. */
  at: string;
  gaps: Gap[];
}

export function Banner({ patient, chart, at, gaps }: Props) {
  const areAllergiesUnread = gaps.some(({ part }) => part === "allergies");
  const [patientClass, allergyClass] = [useEvidence("patient"), useEvidence("allergies")];
  const banner = useRef<HTMLElement>(null);
  useLayoutEffect(() => (banner.current ? keepClearOf(banner.current) : undefined), []);
  return (
    <section class="banner" aria-label="Patient" ref={banner}>
      <div>
        <h1>{nameOf(patient)}</h1>
        <p class={`muted ${patientClass(0, "")}`}>
          {joinKnown([
            chart.age_in_words,
            sexOf(patient),
            chart.pronouns && PRONOUNS[chart.pronouns],
            patient.born && `Born ${formatDay(patient.born)}`,
            patient.died && patient.died <= at ? `Died ${formatDay(patient.died)}` : null,
            patient.name && identifierOf(patient),
            chart.admitted && formatStay(chart.admitted, at),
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

/** Tells the styles how much of a narrow window the banner covers. One that would cover too much scrolls away. */
function keepClearOf(banner: HTMLElement): () => void {
  const { style } = document.documentElement;
  const measure = () => {
    const isTall = banner.offsetHeight > innerHeight / 3;
    banner.toggleAttribute("data-tall", isTall);
    style.setProperty("--banner", `${String(isTall ? 0 : banner.offsetHeight)}px`);
  };
  const observer = new ResizeObserver(measure);
  observer.observe(banner);
  addEventListener("resize", measure);
  return () => {
    observer.disconnect();
    removeEventListener("resize", measure);
    style.removeProperty("--banner");
  };
}

/** The day of admission is day 1. */
function formatStay(admitted: string, at: string): string {
  const nights = (Date.parse(at.slice(0, 10)) - Date.parse(admitted.slice(0, 10))) / DAY_MS;
  return joinKnown([
    `Admitted ${formatDay(admitted)}`,
    nights >= 0 ? `Hospital day ${String(nights + 1)}` : null,
  ]);
}
