// Runs before the page is drawn, so that a chosen theme never flashes the other one.
{
  const root = document.documentElement;
  const system = matchMedia("(prefers-color-scheme: dark)");
  const isDark = () => (root.dataset.theme ? root.dataset.theme === "dark" : system.matches);
  const remembering = (use) => {
    try {
      return use(localStorage);
    } catch {
      // Some browsers give pages on disk no storage. The choice then holds for this page.
      return undefined;
    }
  };
  root.classList.add("has-script");
  root.dataset.theme = remembering((storage) => storage.getItem("dataraft-theme")) ?? "";

  addEventListener("DOMContentLoaded", () => {
    const button = document.getElementById("theme");
    const tell = () => button.setAttribute("aria-pressed", isDark());
    button.addEventListener("click", () => {
      root.dataset.theme = isDark() ? "light" : "dark";
      remembering((storage) => storage.setItem("dataraft-theme", root.dataset.theme));
      tell();
    });
    system.addEventListener("change", tell);
    tell();
  });
}
