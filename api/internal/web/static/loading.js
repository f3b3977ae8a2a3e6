// A page is drawn before its modules have run, and until then a control would lose what is done with it.
// This classic script runs first, and has controls.css hide the controls for that long.
document.documentElement.toggleAttribute("data-loading", true);
document.addEventListener("DOMContentLoaded", () => {
  document.documentElement.removeAttribute("data-loading");
  const first = document.querySelector("[autofocus]");
  if (first instanceof HTMLElement && document.activeElement === document.body) first.focus();
});
