export function down(count) {
  count.textContent = Number(count.textContent) - 1;
}
