import { STEP } from "./step.js";

export function down(count) {
  count.textContent = Number(count.textContent) - STEP;
}
