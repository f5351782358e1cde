// The search box in the header and the filter on the overview. Text is inserted only with textContent, never as HTML.
{
  const MAX_RESULTS = 30;
  const termsOf = (input) => input.value.toLowerCase().split(/\s+/).filter(Boolean);
  const element = (tag, properties) => Object.assign(document.createElement(tag), properties);

  /** Order: exact names, then prefixes, then substrings, then matches in descriptions. Products come before columns. */
  const find = (terms) => {
    const entries = window.catalogIndex.flatMap(({ name, href, about, columns }) => [
      { name, title: name, href, about, kind: "product" },
      ...columns.map((column) => ({
        ...column,
        title: `${name}.${column.name}`,
        href: `${href}#${column.anchor}`,
        kind: "column",
      })),
    ]);
    const query = terms.join(" ");
    const rank = ({ name, kind }) => {
      const lower = name.toLowerCase();
      const closeness = [lower === query, lower.startsWith(query), lower.includes(query), true].indexOf(true);
      return 2 * closeness + (kind === "column" ? 1 : 0);
    };
    return entries
      .filter(({ title, about = "" }) => terms.every((term) => `${title} ${about}`.toLowerCase().includes(term)))
      .sort((a, b) => rank(a) - rank(b));
  };

  const resultOf = ({ title, href, about = "", kind }) => {
    const link = element("a", { href });
    link.append(
      element("span", { className: "tag", textContent: kind }),
      element("b", { textContent: title }),
      element("small", { className: "clamped", textContent: about }),
    );
    const item = element("li");
    item.append(link);
    return item;
  };

  const search = (input, found) => {
    const show = () => {
      const terms = termsOf(input);
      const results = terms.length ? find(terms) : [];
      found.hidden = !terms.length;
      found.querySelector("p").textContent =
        results.length > MAX_RESULTS
          ? `The first ${MAX_RESULTS} of ${results.length} found`
          : `${results.length || "Nothing"} found`;
      found.querySelector("ul").replaceChildren(...results.slice(0, MAX_RESULTS).map(resultOf));
    };
    input.addEventListener("input", show);
    input.addEventListener("focus", show);
    input.parentElement.addEventListener("keydown", (event) => {
      const focusable = [input, ...found.querySelectorAll("a")];
      const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
      if (step) {
        event.preventDefault();
        focusable[focusable.indexOf(document.activeElement) + step]?.focus();
      } else if (event.key === "Enter" && event.target === input) focusable[1]?.click();
      else if (event.key === "Escape") {
        input.focus();
        found.hidden = true;
      }
    });
    addEventListener("click", ({ target }) => {
      if (target !== input) found.hidden = true;
    });
    addEventListener("focusin", ({ target }) => {
      if (!input.parentElement.contains(target)) found.hidden = true;
    });
    addEventListener("keydown", (event) => {
      if (event.key !== "/" || event.target.matches("input[type=search]")) return;
      event.preventDefault();
      input.focus();
    });
  };

  const filter = (input, attention) => {
    const rows = [...document.querySelectorAll("#products tbody tr")];
    const apply = () => {
      const terms = termsOf(input);
      for (const row of rows) {
        const text = row.textContent.toLowerCase();
        const isWanted = !attention.checked || row.querySelector("[data-attention]");
        row.hidden = !isWanted || !terms.every((term) => text.includes(term));
      }
      const shown = rows.filter((row) => !row.hidden).length;
      document.getElementById("filtered").textContent = shown < rows.length ? `${shown} of ${rows.length}` : "";
    };
    for (const control of [input, attention]) control.addEventListener("input", apply);
    // The browser restores the controls when the user navigates back to this page.
    addEventListener("pageshow", apply);
  };

  addEventListener("DOMContentLoaded", () => {
    const byId = (id) => document.getElementById(id);
    search(byId("search"), byId("found"));
    if (byId("filter")) filter(byId("filter"), byId("attention"));
  });
}
