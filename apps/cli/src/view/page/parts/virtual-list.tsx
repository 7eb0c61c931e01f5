import type { ComponentChildren, JSX } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';

/** Rows drawn past each edge, so that quick scrolling shows no gap. */
const MARGIN = 6;

/** What makes a row one of its list, for the browser and for screen readers. */
export interface RowAttributes {
  readonly id: string;
  readonly 'aria-selected': boolean;
}

interface Props {
  readonly id: string;
  readonly role: 'tree' | 'listbox';
  readonly label: string;
  readonly count: number;
  readonly rowHeight: number;
  readonly minWidth?: string;
  /** The height of `header`, which stays at the top. */
  readonly headerHeight?: number;
  readonly header?: ComponentChildren;
  readonly active: number | undefined;
  /** The row to scroll to whenever `revealKey` changes. By default, the active one. */
  readonly reveal?: number;
  readonly revealKey: string;
  readonly onMove: (index: number) => void;
  /** Gets the keys that move nothing, and says whether it used one. */
  readonly onKey?: (key: string) => boolean;
  readonly renderRow: (index: number, attributes: RowAttributes) => JSX.Element;
  /** Drawn over the rows from `first` up to `end`, with its top at the first. */
  readonly renderOverlay?: (first: number, end: number) => ComponentChildren;
}

/** A list of equal rows, of which only those in sight are drawn. The keyboard moves its active row. */
export function VirtualList(props: Props): JSX.Element {
  const { id, count, rowHeight, active, headerHeight = 0, reveal = active } = props;
  const element = useRef<HTMLDivElement>(null);
  const [{ top, height }, setPort] = useState({ top: 0, height: 0 });
  const drawnHeight = useRef(rowHeight);

  function measure(): void {
    const list = element.current;
    if (list) setPort({ top: list.scrollTop, height: list.clientHeight - headerHeight });
  }

  function scrollTo(offset: number): void {
    if (element.current) element.current.scrollTop = offset;
    measure();
  }

  const isInSight = (index: number | undefined, size = rowHeight): index is number =>
    index !== undefined && (index + 1) * size > top && index * size < top + height;

  useLayoutEffect(() => {
    const observer = new ResizeObserver(measure);
    if (element.current) observer.observe(element.current);
    return () => observer.disconnect();
  }, [headerHeight]);

  // Zooming keeps the active row where it is, or else the middle of what is in sight.
  useLayoutEffect(() => {
    const old = drawnHeight.current;
    drawnHeight.current = rowHeight;
    if (old === rowHeight) return;
    const anchor = isInSight(active, old) ? (active + 0.5) * old : top + height / 2;
    scrollTo(top + anchor * (rowHeight / old - 1));
  }, [rowHeight]);

  useLayoutEffect(() => {
    const list = element.current;
    if (list === null || reveal === undefined) return measure();
    const room = list.clientHeight - headerHeight;
    const start = reveal * rowHeight;
    const nearest = Math.min(start, Math.max(list.scrollTop, start + rowHeight - room));
    const isFar = Math.abs(nearest - list.scrollTop) > 2 * rowHeight;
    scrollTo(isFar ? start - (room - rowHeight) / 2 : nearest);
  }, [props.revealKey]);

  function onKeyDown(event: KeyboardEvent): void {
    if (event.altKey || event.metaKey) return;
    const page = Math.max(1, Math.floor(height / rowHeight) - 1);
    const distance = distanceOf(event.key, page, count);
    if (distance === undefined) {
      if (props.onKey?.(event.key)) event.preventDefault();
      return;
    }
    event.preventDefault();
    // Once the active row is scrolled away, the keys go on from what is in sight.
    const from = isInSight(active) ? active : Math.ceil(top / rowHeight) - Math.sign(distance);
    const to = Math.max(0, Math.min(count - 1, from + distance));
    if (Math.abs(distance) === page) scrollTo(top + distance * rowHeight);
    if (count > 0) props.onMove(to);
  }

  const end = Math.min(count, Math.ceil((top + height) / rowHeight) + MARGIN);
  const first = Math.max(0, Math.min(end, Math.floor(top / rowHeight) - MARGIN));
  const isDrawn = active !== undefined && active >= first && active < end;
  const rows = Array.from({ length: end - first }, (_, at) =>
    props.renderRow(first + at, {
      id: `${id}-${first + at}`,
      'aria-selected': first + at === active,
    }),
  );
  return (
    <div
      ref={element}
      id={id}
      class="list"
      role={props.role}
      aria-label={props.label}
      aria-activedescendant={isDrawn ? `${id}-${active}` : undefined}
      tabIndex={0}
      onScroll={measure}
      onKeyDown={onKeyDown}
      style={{ '--row': `${rowHeight}px` }}
    >
      <div style={{ height: `${headerHeight + count * rowHeight}px`, minWidth: props.minWidth }}>
        {props.header}
        <div class="drawn" style={{ top: `${first * rowHeight}px` }}>
          {rows}
          {props.renderOverlay?.(first, end)}
        </div>
      </div>
    </div>
  );
}

function distanceOf(key: string, page: number, count: number): number | undefined {
  const distances: Record<string, number | undefined> = {
    ArrowUp: -1,
    ArrowDown: 1,
    PageUp: -page,
    PageDown: page,
    Home: -count - 1,
    End: count + 1,
  };
  return distances[key];
}
