// Records as rows. A row opens in place to show all of itself, and leads to what takes its key.

import { isNumber, own, toNumber, toText } from "../core/json.js";
import { choices, isFlat, sole, typeOf, variantOf } from "../core/types.js";
import { button, fill, h } from "../ui/dom.js";
import { icon } from "../ui/icons.js";
import { withMenu } from "../ui/overlays.js";
import { counted, label } from "../ui/words.js";
import { valueView } from "./values.js";

const MOST_COLUMNS = 6;
const ROWS_AT_ONCE = 100;
const FINDABLE_FROM = 15;
const collator = new Intl.Collator(undefined, { numeric: true });

/** The records that a value of this type may be; none if it may be anything else. */
export function recordsOf(ref) {
  const types = choices(ref).flatMap((type) =>
    type.kind === "union" ? type.variants.map(([tag]) => variantOf(type, tag)) : type,
  );
  return types.every((type) => type.kind === "record" && type.fields.length) ? types : [];
}

export function columnsOf(ref) {
  const records = recordsOf(ref);
  const [{ columns, key }] = records;
  const fields = [
    ...Map.groupBy(
      records.flatMap((record) => record.fields),
      (field) => field.key,
    ).values(),
  ].map((same) => ({
    ...same[0],
    secret: same.some((field) => field.secret),
    type: records.length > 1 ? { kind: "one_of", members: same.map((field) => field.type) } : same[0].type,
  }));
  if (columns && records.length === 1)
    return columns.map((name) => fields.find((field) => field.key === name));
  const leads = (field) => field.key === key || field.key === sole(ref).tag;
  const plain = (field) =>
    isFlat(field.type) &&
    !field.secret &&
    field.deprecated === undefined &&
    !["long_text", "diff"].includes(field.display);
  const rank = (field) =>
    leads(field) ? 0 : !plain(field) ? 3 : /^(name|title|status|state)$/.test(field.name) ? 1 : 2;
  const best = fields.toSorted((a, b) => rank(a) - rank(b)).slice(0, MOST_COLUMNS);
  return [...fields.filter(leads), ...fields.filter((field) => best.includes(field) && !leads(field))];
}

/** A decimal as a whole number of its smallest possible units, so that no digit is lost. */
function units(text) {
  const [, whole = "0", fraction = ""] = /^(-?\d+)(?:\.(\d+))?$/.exec(text) ?? [];
  return BigInt(whole + fraction.padEnd(100, "0"));
}

function compare({ key, type }, ...rows) {
  const [a, b] = rows.map((row) => own(row, key));
  if (a && b && sole(type).kind === "decimal") return Number(units(a) - units(b));
  if (isNumber(a) && isNumber(b)) return toNumber(a) - toNumber(b) || collator.compare(toText(a), toText(b));
  return collator.compare(toText(a ?? ""), toText(b ?? ""));
}

/**
 * `details(row)` draws a row in full, and `links(type, row)` gives `{open, entries, toggle}`.
 * `names` gives each row of a map its key. `add` takes more rows, and keeps the last `most`.
 */
export function table(ref, rows, { caption, details, links, names, partial }) {
  const columns = columnsOf(ref).map((field) => ({
    ...field,
    large: rows.some((row) => isNumber(own(row, field.key)) && toNumber(row[field.key]) >= 10000),
  }));
  const body = h("tbody");
  const foot = h("div.table-foot");
  const drawn = new WeakMap();
  let [order, wanted, limit] = [undefined, "", ROWS_AT_ONCE];

  const numeric = (field) =>
    field !== columns[0] && ["integer", "number", "decimal"].includes(sole(field.type).kind);

  function draw(row) {
    const { open, entries, toggle: switchOf } = links(typeOf(ref, row), row);
    const full = h("tr.details", { hidden: true });
    function toggle() {
      if (!full.firstChild) fill(full, h("td", { colspan: columns.length + (names ? 3 : 2) }, details(row)));
      full.hidden = !full.hidden;
      expander.ariaExpanded = String(!full.hidden);
    }
    const name =
      names?.get(row) ?? (columns[0].secret ? "row" : toText(own(row, columns[0].key) ?? "row").slice(0, 80));
    const expander = button(
      "icon-button.expander",
      { onclick: toggle, "aria-expanded": "false", "aria-label": `Details of ${name}` },
      icon("right"),
    );
    const cells = columns.map((field, index) => {
      const view = switchOf(field.key, name) ?? valueView(field, own(row, field.key), true);
      const leads = index === 0 && open && !field.secret && !view.matches?.("a, button");
      return h(
        numeric(field) ? "td.numeric" : "td",
        { "data-label": label(field.name) },
        leads ? h("a.row-link", { href: open }, view) : view,
      );
    });
    const actions =
      entries &&
      withMenu(button("icon-button", { "aria-label": `Actions for ${name}` }, icon("more")), entries);
    function onclick({ target }) {
      if (target.closest("a, button, .menu") || !getSelection().isCollapsed) return;
      if (open) location.hash = open;
      else toggle();
    }
    const key = names && h("td", { "data-label": "Key" }, h("span.mono.text", names.get(row)));
    return [
      h("tr.summary", { onclick }, h("td.narrow", expander), key, cells, h("td.narrow.actions", actions)),
      full,
    ];
  }

  function update() {
    const holds = (row) =>
      columns.some(
        (field) =>
          !field.secret &&
          toText(own(row, field.key) ?? "")
            .toLowerCase()
            .includes(wanted),
      );
    let found = wanted
      ? rows.filter((row) => holds(row) || names?.get(row).toLowerCase().includes(wanted))
      : rows;
    if (order) found = found.toSorted((a, b) => order.sign * compare(order, a, b));
    const shown = found
      .slice(0, limit)
      .flatMap((row) => drawn.get(row) ?? drawn.set(row, draw(row)).get(row));
    // Rows that stay are not moved, so that they keep their focus and their open menus.
    const kept = new Set(shown);
    [...body.children].filter((row) => !kept.has(row)).forEach((row) => row.remove());
    let next = body.firstChild;
    for (const row of shown) {
      if (row === next) next = row.nextSibling;
      else body.insertBefore(row, next);
    }
    function more() {
      const first = body.childElementCount;
      limit += 5 * ROWS_AT_ONCE;
      update();
      body.children[first].querySelector("button").focus();
    }
    fill(
      foot,
      wanted && `${found.length} of ${counted(rows.length, "row")} match.`,
      found.length > limit &&
        button("button", { onclick: more }, `Show more (${(found.length - limit).toLocaleString()} left)`),
    );
  }

  const heads = columns.map((field) => {
    function onclick() {
      const again = order?.key === field.key;
      order = again && order.sign < 0 ? undefined : { ...field, sign: again ? -1 : 1 };
      heads.forEach(
        (each) => (each.ariaSort = each === head && order ? (again ? "descending" : "ascending") : null),
      );
      update();
    }
    // Sorting a part of a list would show a first row that is not the first.
    const name = partial || field.secret ? label(field.name) : button("sort", { onclick }, label(field.name));
    const head = h(numeric(field) ? "th.numeric" : "th", { scope: "col", title: field.doc }, name);
    return head;
  });
  const unseen = (text) => h("th.narrow", h("span.unseen", text));
  const oninput = ({ target }) => ((wanted = target.value.trim().toLowerCase()), update());
  const findable = !partial && rows.length >= FINDABLE_FROM;
  const element = h(
    "div.card.table",
    findable &&
      h(
        "label.find",
        icon("search"),
        h("input", {
          type: "search",
          oninput,
          placeholder: "Find in these rows",
          "aria-label": `Find in ${caption}`,
        }),
      ),
    h(
      "div.scroller",
      h(
        "table",
        { "aria-label": caption },
        h("thead", h("tr", unseen("Details"), names && h("th", "Key"), heads, unseen("Actions"))),
        body,
      ),
    ),
    foot,
  );
  update();

  function add(more, most = Infinity) {
    [rows, limit] = [rows.concat(more).slice(-most), Infinity];
    update();
  }
  return { element, add };
}
