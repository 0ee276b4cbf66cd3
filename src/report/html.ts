// Self-contained pages. Whatever is put into a template is text, unless it is itself a template.

export class Html {
  constructor(readonly markup: string) {}
}

export type Content = Html | string | number | false | undefined | readonly Content[];

function render(content: Content): string {
  if (content instanceof Html) return content.markup;
  if (typeof content === "object") return content.map(render).join("");
  return content === false || content === undefined
    ? ""
    : String(content).replace(/[&<>"']/g, (mark) => `&#${mark.charCodeAt(0)};`);
}

export function html(parts: TemplateStringsArray, ...contents: Content[]): Html {
  return new Html(parts.map((part, i) => part + render(contents[i])).join(""));
}

/** The first cell of each row names it. */
export function table(header: readonly Content[], rows: readonly (readonly Content[])[]): Html {
  const body = rows.map(
    ([name, ...cells]) => html`<tr><th scope="row">${name}</th>${cells.map((cell) => html`<td>${cell}</td>`)}</tr>\n`,
  );
  return html`<table>${header.length > 0 && html`<thead><tr>${header.map((cell) => html`<th scope="col">${cell}</th>`)}</tr></thead>`}<tbody>\n${body}</tbody></table>`;
}

const STYLE = new Html(`
body { font: 16px/1.5 system-ui, sans-serif; color: #1b1f24; background: #fff; max-width: 54rem; margin: 2rem auto; padding: 0 1rem }
table { border-collapse: collapse; margin: 1rem 0; font-variant-numeric: tabular-nums }
th, td { text-align: left; vertical-align: top; padding: .25rem 1rem .25rem 0; border-bottom: 1px solid #d8dde3 }
tbody th { font-weight: normal; min-width: 6.5rem }
figure { margin: 1.5rem 0 }
figcaption, .aside { color: #535d68; font-size: .9rem }
.lead { font-size: 1.15rem; border-left: 4px solid #0b62a4; padding: .5rem 1rem; background: #f1f6fb }
.private { border-left: 4px solid #b3261e; padding: .5rem 1rem; background: #fdf0ef }
.passage { font-family: ui-monospace, monospace; font-size: .85rem; overflow-wrap: anywhere }
.lead p { margin: .25rem 0 }
.lead.leak { border-color: #b3261e; background: #fdf0ef }
.lead.inconclusive { border-color: #8a6d00; background: #fff8e1 }
.verdict { font-weight: 600; white-space: nowrap }
.verdict.leak { color: #b3261e }
.verdict.inconclusive { color: #7a5f00 }
.verdict.not-run { color: #535d68; font-weight: normal }
.caution { border-left: 4px solid #8a6d00; padding: .25rem 1rem; background: #fff8e1 }
code { font-size: .85em; overflow-wrap: anywhere }
svg { max-width: 100%; height: auto }
h2 { margin-top: 2.5rem }
mark.right { background: #bfe8c9; outline-color: #1b6e35; font-weight: bold }
mark.wrong { background: #e6e8eb; outline: 1px dashed #535d68 }
@media print { body { font-size: 11pt; margin: 0 } figure, tr, .lead { break-inside: avoid } h2, h3 { break-after: avoid } }
mark { background: #ffe08a; outline: 1px solid #8a6d00 }
`);

export function page(title: string, body: Html): string {
  return html`<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${title}</title>
<style>${STYLE}</style>
<h1>${title}</h1>
${body}
</html>
`.markup;
}
