// The style sheet of the HTML pages.

export const STYLE = `
:root { color-scheme: light; --ink: #1c2330; --faint: #5a6475; --line: #dde1e8; }
.good { --tone: #17703c; --wash: #e6f4ea; } .waiting { --tone: #a85f00; --wash: #fdf1d8; }
.bad { --tone: #c3301c; --wash: #fce9e5; } .worst { --tone: #72102c; --wash: #f5dde4; }
.unknown { --tone: #6a3ab2; --wash: #efe8fa; } .mild { --tone: #2563a8; --wash: #e5eefa; }
.quiet { --tone: #646d7c; --wash: #eef0f3; }
* { box-sizing: border-box; print-color-adjust: exact; -webkit-print-color-adjust: exact; }
body { max-width: 68rem; margin: 0 auto; padding: 2rem 1.5rem 3rem; background: #fff; color: var(--ink);
  font: 0.875rem/1.45 system-ui, -apple-system, "Segoe UI", sans-serif; overflow-wrap: anywhere; }
h1 { margin: 0; font-size: 1.5rem; } header p { margin: 0.1rem 0 0; color: var(--faint); }
h2 { margin: 2.2rem 0 0.7rem; padding-bottom: 0.3rem; border-bottom: 2px solid var(--ink); font-size: 1.15rem; }
h3 { margin: 1.7rem 0 0.4rem; font-size: 0.95rem; }
p { margin: 0.5rem 0; }
code { font: 0.86em/1.5 ui-monospace, Menlo, Consolas, monospace; }
small { display: block; color: var(--faint); font-size: 0.88em; }
.verdict { margin: 1.2rem 0; padding: 0.9rem 1.2rem; border-left: 0.45rem solid var(--tone); border-radius: 0.3rem;
  background: var(--wash); font-size: 1rem; }
.verdict strong { display: block; color: var(--tone); font-size: 1.7rem; line-height: 1.25; letter-spacing: 0.03em; }
.badge { padding: 0.1rem 0.5rem; border-radius: 0.7rem; background: var(--wash); color: var(--tone);
  font-size: 0.76rem; font-weight: 700; white-space: nowrap; }
h2 .badge, h3 .badge { margin-left: 0.4rem; vertical-align: 0.12em; }
dl { display: grid; grid-template-columns: 9.5rem 1fr; gap: 0.15rem 1rem; margin: 0.5rem 0; }
dt { color: var(--faint); } dd { margin: 0; }
.scroll { margin: 0.7rem 0; overflow-x: auto; }
table { width: 100%; min-width: 42rem; border-collapse: collapse; table-layout: fixed; font-size: 0.93em; }
th, td { padding: 0.35rem 0.5rem; border-bottom: 1px solid var(--line); text-align: left; vertical-align: top; }
th { background: #f5f6f8; color: var(--faint); font-size: 0.9em; vertical-align: bottom; overflow-wrap: normal; }
.group td { padding-top: 0.7rem; border-color: var(--faint); font-weight: 700; }
.numeric { padding-right: 0.9rem; text-align: right; font-variant-numeric: tabular-nums; }
.axis { display: flex; justify-content: space-between; gap: 1rem; font-size: 0.9em; font-weight: 400; }
.axis span { width: 11ch; }
.axis :last-child { text-align: right; }
.span { display: block; width: calc(100% - 12px); height: 14px; margin: 2px 6px; overflow: visible; }
.span line { stroke: var(--line); stroke-width: 2; } .span .stretch { stroke: var(--tone); stroke-width: 6; opacity: 0.45; }
.span .now { stroke: var(--ink); stroke-width: 1; } .span circle, .span path { fill: var(--tone); }
.chart { display: grid; grid-template-columns: fit-content(14rem) 1fr; gap: 0.5rem 1rem; align-items: center; margin: 1rem 0; }
.bar { display: flex; align-items: center; gap: 2px; }
.bar i { flex: none; padding: 0.2rem 0; border-radius: 2px; background: var(--tone); color: #fff; font-style: normal;
  font-weight: 700; text-align: center; white-space: nowrap; }
.bar small { margin-left: 0.5rem; }
.legend { grid-column: 2; }
@page { margin: 14mm 12mm; }
@media print {
  html { font-size: 12px; } body { max-width: none; padding: 0; } .scroll { overflow: visible; } table { min-width: 0; }
  h2, h3, .group, dl:has(+ .scroll) { break-after: avoid; }
  th, td { padding-block: 0.2rem; } h2, h3 { margin-top: 1.3rem; } tr, dl, .verdict, .chart { break-inside: avoid; }
}`;
