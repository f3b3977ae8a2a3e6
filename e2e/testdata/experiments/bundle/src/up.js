export function up(count) {
  count.textContent = Number(count.textContent) + 1;
}
