// Runs before the page is drawn, so that the wrong theme never shows for a moment.
{
  const root = document.documentElement;
  const system = matchMedia("(prefers-color-scheme: dark)");
  const isDark = () => (root.dataset.theme ? root.dataset.theme === "dark" : system.matches);
  const withStorage = (use) => {
    try {
      return use(localStorage);
    } catch {
      // Some browsers give pages on disk no storage. The choice then applies only to this page.
      return undefined;
    }
  };
  root.classList.add("has-script");
  root.dataset.theme = withStorage((storage) => storage.getItem("dataraft-theme")) ?? "";

  addEventListener("DOMContentLoaded", () => {
    const button = document.getElementById("theme");
    const updateButton = () => button.setAttribute("aria-pressed", isDark());
    button.addEventListener("click", () => {
      root.dataset.theme = isDark() ? "light" : "dark";
      withStorage((storage) => storage.setItem("dataraft-theme", root.dataset.theme));
      updateButton();
    });
    system.addEventListener("change", updateButton);
    updateButton();
  });
}
