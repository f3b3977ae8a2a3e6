// Text contrast, by WCAG 2.

/** @typedef {number[]} Colour red, green and blue (0 to 255) multiplied by alpha, and alpha (0 to 1) */

/** @type {Map<string, Colour>} */
const parsedColours = new Map();

/** @param {string} css a computed colour @returns {Colour} */
function parseColour(css) {
  let colour = parsedColours.get(css);
  if (!colour) {
    const [red, green, blue, alpha = 1] = css.startsWith('rgb') ? (css.match(/[\d.]+/g) ?? []).map(Number) : paintedColour(css);
    colour = [red * alpha, green * alpha, blue * alpha, alpha];
    parsedColours.set(css, colour);
  }
  return colour;
}

/** A canvas turns any colour space into sRGB. @param {string} css */
function paintedColour(css) {
  const context = /** @type {OffscreenCanvasRenderingContext2D} */ (new OffscreenCanvas(1, 1).getContext('2d', { willReadFrequently: true }));
  context.fillStyle = css;
  context.fillRect(0, 0, 1, 1);
  const [red, green, blue, alpha] = context.getImageData(0, 0, 1, 1).data;
  return [red, green, blue, alpha / 255];
}

/** @param {Colour} upper @param {Colour} lower */
function blend(upper, lower) {
  return upper.map((channel, i) => channel + lower[i] * (1 - upper[3]));
}

/** @param {Colour} colour */
function luminance(colour) {
  const [red, green, blue] = colour.map((c) => c / 255).map((c) => (c <= 0.04045 ? c / 12.92 : ((c + 0.055) / 1.055) ** 2.4));
  return 0.2126 * red + 0.7152 * green + 0.0722 * blue;
}

/** @param {Colour} colour */
function hexColour(colour) {
  return `#${colour.slice(0, 3).map((c) => Math.round(c).toString(16).padStart(2, '0')).join('')}`;
}

function canvasColour() {
  const declared = getComputedStyle(document.documentElement).colorScheme;
  const schemes = declared === 'normal' ? document.querySelector('meta[name=color-scheme]')?.getAttribute('content') ?? '' : declared;
  const dark = schemes.includes('dark') && (!schemes.includes('light') || matchMedia('(prefers-color-scheme: dark)').matches);
  return dark ? [18, 18, 18, 1] : [255, 255, 255, 1];
}

/** The colours of an element's text and of what is behind it; null when styles alone do not tell.
 * @param {Element} element @param {DOMRect} rect a line of the text */
function textColours(element, rect) {
  const stack = rootOf(element).elementsFromPoint(rect.x + rect.width / 2, rect.y + rect.height / 2);
  const stranger = stack.slice(stack.indexOf(element) + 1).find((e) => stack.includes(element) && !flatContains(e, element) && paints(e));
  let ink = parseColour(getComputedStyle(element).webkitTextFillColor), paper = [0, 0, 0, 0];
  for (let e = /** @type {Element | null} */ (element); e; e = flatParent(e)) {
    const style = getComputedStyle(e), opacity = Number(style.opacity), background = parseColour(style.backgroundColor);
    if (paper[3] < 1 && (style.backgroundImage !== 'none' || (stranger && flatContains(e, stranger)))) return null;
    if (opacity === 0) return null;
    [ink, paper] = [ink, paper].map((colour) => blend(colour, background).map((channel) => channel * opacity));
  }
  return [ink, paper].map((colour) => blend(colour, canvasColour()));
}

/** @param {Element} element */
function paints(element) {
  const style = getComputedStyle(element);
  return matchesCSS(element, 'img, video, canvas, svg, svg *, iframe') || style.backgroundImage !== 'none' || parseColour(style.backgroundColor)[3] > 0;
}

/** @param {Element} element */
function contrastDetail(element) {
  const [rect] = ownTextRects(element);
  if (!rect || element instanceof SVGElement || isDisabled(element) || clipperOf(element, 'overflowX')?.clientWidth === 1) return false;
  const colours = textColours(element, rect);
  if (!colours) return false;
  const [darker, lighter] = colours.map(luminance).sort((a, b) => a - b);
  const ratio = (lighter + 0.05) / (darker + 0.05);
  const style = getComputedStyle(element), size = parseFloat(style.fontSize);
  const threshold = size >= 24 || (size >= 18.66 && Number(style.fontWeight) >= 700) ? 3 : 4.5;
  return ratio < threshold && `${(Math.floor(ratio * 100) / 100).toFixed(2)}:1, under ${threshold}:1 (${colours.map(hexColour).join(' on ')}): `
    + quote(shorten(renderedText(element), 60));
}
