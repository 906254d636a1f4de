/** What a colour stands for. Colour is never the only sign: the text says it too. */
export type Tone = "good" | "waiting" | "bad" | "worst" | "unknown" | "mild" | "quiet";

/** A stretch of a timeline, with both ends between 0 and 1. */
export interface Span {
  readonly from: number;
  readonly to: number;
  readonly tone: Tone;
  /** It goes on past the right edge. */
  readonly endless?: boolean;
  /** Where the present is, if the timeline reaches past it. */
  readonly now?: number;
}

/** All text is plain. Each renderer escapes it. */
export type Cell =
  | string
  | number
  | { readonly text: string; readonly tone?: Tone; readonly code?: boolean; readonly below?: string }
  | { readonly lines: readonly string[] }
  | { readonly span: Span };

/** A row of cells, or a heading across the table. */
export type Row = readonly Cell[] | { readonly group: string };

export interface Column {
  readonly title: string;
  /** Its share of the page's width, in per cent. */
  readonly width?: number;
  readonly numeric?: boolean;
  /** The times at a timeline's two ends. Such a column is only drawn, and comes last. */
  readonly axis?: readonly [string, string];
}

export interface Bar {
  readonly label: string;
  readonly parts: readonly { readonly name: string; readonly tone: Tone; readonly value: number }[];
  /** Shown after the bar. */
  readonly remark?: string;
}

export type Block =
  | { readonly verdict: string; readonly tone: Tone; readonly text: string }
  | { readonly heading: string; readonly level: 2 | 3; readonly badge?: { readonly text: string; readonly tone: Tone } }
  | { readonly paragraph: string }
  | { readonly facts: readonly (readonly [string, Cell | undefined])[] }
  | { readonly columns: readonly Column[]; readonly rows: Iterable<Row> }
  | { readonly bars: readonly Bar[] };

/** A page for people to read, as HTML or Markdown. Blocks and rows are made as they are written. */
export interface Document {
  readonly title: string;
  readonly subtitle: string;
  readonly blocks: Iterable<Block>;
}
