// The way in from Go. The files of this folder share one scope, in any order.

/** What a step may name and ask for. See card.Step.
 * @typedef {{role?: string, name?: string, testid?: string, label?: string, text?: string,
 *   within?: {role: string, text: string}}} Target
 * @typedef {{selector?: string, target?: Target}} Naming
 * @typedef {Naming & {action?: string, value?: string, x?: number, y?: number,
 *   text?: string, contains?: string, count?: number, bound?: string, state?: string,
 *   attribute?: Record<string, string>, style?: Record<string, string>}} Step
 */

/** Problem is a fact about the page that keeps a call from doing its job. */
class Problem extends Error {
  /** @param {string} message @param {boolean} permanent whether waiting cannot help */
  constructor(message, permanent = false) {
    super(message);
    this.permanent = permanent;
  }
}

/** @type {Record<string, (...args: any[]) => unknown>} */
const operations = {
  examine, knownSelectors,
  locate, prepare, focusTarget, beginFill, selectEditorText, announcePaste, isFaded, selectOption, scrollStep, frameOffset, read,
  saveStorage, restoreStorage, saveView, restoreView, restoreHistoryState,
  outline, resolveID, describeAt, describeFocused, snapshot, measure,
  pointerAt, pressAt, releaseAt, holdFocused, heldValue, nameHeld, popupOf, selectedText, watchScrollers, takeScrolls,
  listen, pointAtMark,
  aimAt, wheelTaken,
};

const entry = {
  element: handleFor,
  hold: holdElement,

  /**
   * Both ways travel as JSON text, which keeps key order and broken surrogates.
   * @param {string} operation @param {string} args @returns {string | Promise<string>}
   */
  call(operation, args) {
    /** @param {unknown} value */
    const succeed = (value) => JSON.stringify({ value });
    /** @param {unknown} error */
    const fail = (error) => {
      if (!(error instanceof Problem)) throw error;
      return JSON.stringify({ problem: error.message, permanent: error.permanent });
    };
    try {
      const result = operations[operation](...JSON.parse(args));
      return result instanceof Promise ? result.then(succeed, fail) : succeed(result);
    } catch (error) {
      return fail(error);
    } finally {
      knownNames.clear();
    }
  },
};
