// Light or dark, as last chosen. This is no module, so it runs before the page is first drawn.

{
  const { dataset } = document.documentElement;
  const chosen = localStorage.getItem("theme");
  if (chosen) dataset.theme = chosen;

  document.addEventListener("click", ({ target }) => {
    if (!(target instanceof Element && target.closest("[data-switch-theme]"))) return;
    const isDark = dataset.theme ? dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
    dataset.theme = isDark ? "light" : "dark";
    localStorage.setItem("theme", dataset.theme);
  });
}
