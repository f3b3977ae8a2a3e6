/**
 * @typedef {object} Coupon
 * @property {string} code
 * @property {string} label
 * @property {{rate: number}} percent
 * @property {{cents: number}} amount
 */

const dollars = new Intl.NumberFormat("en-US", { style: "currency", currency: "USD" });

/** @param {number} cents */
export function money(cents) {
  return dollars.format(cents / 100);
}

/**
 * How many cents a coupon takes off.
 * @param {number} subtotal
 * @param {Coupon | null} coupon
 */
export function discount(subtotal, coupon) {
  if (!coupon) return 0;
  return Math.round(subtotal * coupon.percent.rate);
}
