// A tree of items with one Tab stop. The arrow keys move and fold, as in any tree.

import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import type { ChartRow, Piece, View } from "../api";
import { Icon } from "../components/icon";
import { INSERT_KEY } from "../editing/omissions";
import { rememberedFolds, rememberFold } from "./folds";
import { flatten, holdersOf, isAmong, type Item, type RowName, type Shown } from "./items";

interface Props {
  label: string;
  items: Item[];
  /** Under one view, new rows fold and open nothing. */
  view: View;
  /** What was folded under one filter does not stay so under another. */
  filter: string;
  evidence: readonly ChartRow[];
  onInsert: (piece: Piece) => void;
}

const PAGE = 12;

export function Tree({ label, items, view, filter, evidence, onInsert }: Props) {
  const [folds, setFolds] = useState(rememberedFolds);
  const [current, setCurrent] = useState({ id: "", index: 0 });
  const tree = useRef<HTMLDivElement>(null);
  const keyOf = (item: Item) => (filter ? `${filter}\n${item.id}` : item.id);
  const firstFolds = useMemo(() => new Map<string, boolean | undefined>(), [view]);
  const startsOpen = (item: Item) => {
    if (filter) return item.startsOpen;
    if (!firstFolds.has(item.id)) firstFolds.set(item.id, item.startsOpen);
    return firstFolds.get(item.id);
  };
  const shown = useMemo(
    () => flatten(items, (item) => folds[keyOf(item)] ?? startsOpen(item) ?? false),
    [items, folds],
  );
  const found = shown.findIndex(({ item }) => item.id === current.id);
  const stop = found >= 0 ? found : filter ? 0 : Math.min(current.index, shown.length - 1);
  const isMarked = (row: RowName) => isAmong(evidence, row);

  useLayoutEffect(() => {
    const holders = evidence.flatMap((row) => holdersOf(items, row) ?? []);
    if (holders.length === 0) return;
    setFolds((folds) => ({ ...folds, ...Object.fromEntries(holders.map((item) => [keyOf(item), true])) }));
  }, [evidence, items]);

  function activate({ item, isOpen }: Shown) {
    if (isOpen === undefined) return item.action?.();
    setFolds({ ...folds, [keyOf(item)]: !isOpen });
    if (item.isSection && !filter) rememberFold(item.id, !isOpen);
  }

  function moveTo(index: number) {
    const row = tree.current?.children[Math.max(0, Math.min(index, shown.length - 1))];
    if (row instanceof HTMLElement) focusInSight(row);
  }

  function onKeyDown(event: KeyboardEvent, here: Shown, index: number) {
    const { item, parent, isOpen } = here;
    const isSection = (other: Shown) => other.item.isSection;
    const nextSection = shown.findIndex((other, place) => place > index && isSection(other));
    const keys: Record<string, () => void> = event.ctrlKey
      ? {
          ArrowDown: () => moveTo(nextSection < 0 ? index : nextSection),
          ArrowUp: () => moveTo(shown.slice(0, index).findLastIndex(isSection)),
        }
      : {
          ArrowDown: () => moveTo(index + 1),
          ArrowUp: () => moveTo(index - 1),
          PageDown: () => moveTo(index + PAGE),
          PageUp: () => moveTo(index - PAGE),
          Home: () => moveTo(0),
          End: () => moveTo(shown.length),
          ArrowRight: () => (isOpen === false ? activate(here) : moveTo(isOpen ? index + 1 : index)),
          ArrowLeft: () =>
            isOpen ? activate(here) : moveTo(shown.findIndex((other) => other.item === (parent ?? item))),
          Enter: () => activate(here),
          " ": () => activate(here),
          [INSERT_KEY]: () => item.piece && onInsert(item.piece),
        };
    const run = event.altKey || event.metaKey ? undefined : keys[event.key];
    if (!run) return;
    event.preventDefault();
    run();
  }

  if (shown.length === 0) return null;
  return (
    <div class="tree" role="tree" aria-label={label} aria-describedby="chart-keys" ref={tree}>
      {shown.map((row, index) => {
        const { id, draw, piece, rows } = row.item;
        return (
          <div
            key={id}
            role="treeitem"
            class={`${row.item.class} ${rows?.some(isMarked) ? "evidence" : ""}`}
            aria-level={row.level}
            aria-posinset={row.position}
            aria-setsize={row.siblings}
            aria-expanded={row.isOpen}
            tabindex={index === stop ? 0 : -1}
            onFocus={() => setCurrent({ id, index })}
            onKeyDown={(event) => onKeyDown(event, row, index)}
            // A drag that selects text, to copy it, is no click.
            onClick={() => getSelection()?.type !== "Range" && activate(row)}
          >
            {draw(isMarked)}
            {piece && (
              <span
                class="insert"
                title={`Insert at the cursor (${INSERT_KEY})`}
                aria-hidden
                onClick={(event) => {
                  event.stopPropagation();
                  onInsert(piece);
                }}
              >
                <Icon name="plus" />
              </span>
            )}
          </div>
        );
      })}
    </div>
  );
}

/** Scrolls no further than it must. Unlike `focus` alone, this heeds the room that the banner takes. */
export function focusInSight(element: HTMLElement): void {
  element.focus({ preventScroll: true });
  element.scrollIntoView({ block: "nearest" });
}
