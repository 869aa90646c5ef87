// A sortable table that builds only the rows in sight, so that 100,000 cost no more than 30.

import { $, $$, clamp, el, onKeys } from "./dom.js";

const ROW_PX = 32; // as in parts.css
const BUILT_ROWS = 32;
const SPARE_ROWS = 8; // of those, above the first in sight

/**
 * A column is {title, width, value(row), cell(row), number}. `value` is what it sorts by, and
 * what it shows unless there is a `cell`. `onPick(row)` hears of a click or an arrow key.
 */
export class Table {
  #rows = [];
  #columns = [];
  #selected = null;
  #first = 0;

  constructor(root, label, onPick) {
    this.head = el("tr");
    this.body = el("tbody");
    this.table = el("table", { role: "none" }, el("thead", {}, this.head), this.body);
    this.head.role = "row";
    this.box = el("div", { class: "table", tabindex: 0, role: "grid", "aria-label": label });
    this.box.append(this.table);
    this.nothing = el("p", { class: "nothing" });
    root.append(this.box, this.nothing);

    this.box.addEventListener("scroll", () => {
      if (this.#firstWanted() !== this.#first) this.#build();
    });
    this.body.addEventListener("click", (event) => {
      const place = event.target.closest("tr")?.ariaRowIndex;
      if (place) onPick(this.#rows[place - 2]);
    });
    const step = (by) => () => {
      const place = this.#rows.indexOf(this.#selected) + by;
      onPick(this.#rows[clamp(place, 0, this.#rows.length - 1)]);
    };
    const steps = { ArrowDown: 1, ArrowUp: -1, PageDown: 10, PageUp: -10, End: 1e9, Home: -1e9 };
    onKeys(this.box, Object.fromEntries(Object.entries(steps).map(([key, by]) => [key, step(by)])));
    onKeys(this.box, {
      ArrowLeft: () => this.box.scrollBy(-2 * ROW_PX, 0),
      ArrowRight: () => this.box.scrollBy(2 * ROW_PX, 0),
    });
  }

  /** Show rows in the given order, or a message if there are none. */
  show(columns, rows, nothing = "") {
    this.#columns = columns;
    this.#rows = [...rows];
    this.head.replaceChildren(...columns.map((column) => this.#heading(column)));
    this.table.style.minWidth = `${columns.reduce((sum, column) => sum + column.width, 0)}px`;
    this.box.ariaRowCount = rows.length + 1;
    this.box.hidden = rows.length === 0;
    this.nothing.hidden = rows.length > 0;
    this.nothing.textContent = nothing;
    this.box.scrollTop = 0;
    this.#build();
  }

  /** Mark a row, or none, and scroll the table (but not the page) to it. */
  select(row) {
    this.#selected = row;
    const top = this.#rows.indexOf(row) * ROW_PX;
    const room = this.box.clientHeight - 2 * ROW_PX - 1;
    const nearest = clamp(this.box.scrollTop, top - room, top);
    const isJump = Math.abs(nearest - this.box.scrollTop) > 2 * ROW_PX;
    if (top >= 0) this.box.scrollTop = isJump ? top - room / 2 : nearest;
    this.#build();
  }

  #heading(column) {
    const attributes = { role: "columnheader", class: column.number ? "number" : "" };
    const heading = el("th", attributes, el("button", { type: "button" }, column.title));
    heading.style.width = `${column.width}px`;
    $("button", heading).addEventListener("click", () => this.#sort(column, heading));
    return heading;
  }

  #sort(column, heading) {
    const sign = heading.ariaSort === "ascending" ? -1 : 1;
    for (const other of $$("th", this.head)) other.ariaSort = null;
    heading.ariaSort = sign > 0 ? "ascending" : "descending";
    this.#rows.sort((one, other) => {
      const [a, b] = [column.value(one), column.value(other)];
      if (a === null || b === null) return (a === null) - (b === null); // gaps last, either way
      return sign * ((a > b) - (a < b));
    });
    this.box.scrollTop = 0;
    this.#build();
  }

  #firstWanted() {
    return Math.max(0, Math.floor(this.box.scrollTop / ROW_PX) - SPARE_ROWS);
  }

  #build() {
    this.#first = this.#firstWanted();
    const rows = this.#rows.slice(this.#first, this.#first + BUILT_ROWS);
    this.body.replaceChildren(
      spacer(this.#first),
      ...rows.map((row, offset) => this.#line(row, this.#first + offset)),
      spacer(this.#rows.length - this.#first - rows.length),
    );
    this.box.ariaActiveDescendantElement = $("[aria-selected=true]", this.body);
  }

  #line(row, place) {
    const cells = this.#columns.map((column) => {
      const attributes = { role: "gridcell", class: column.number ? "number" : "" };
      return el("td", attributes, (column.cell ?? column.value)(row) ?? "–");
    });
    const state = { "aria-rowindex": place + 2, "aria-selected": row === this.#selected };
    return el("tr", { role: "row", ...state }, ...cells);
  }
}

function spacer(rows) {
  const line = el("tr", { "aria-hidden": true });
  line.style.height = `${rows * ROW_PX}px`;
  return line;
}
