/**
 * Loads the default style sheets, the common fonts and the interfaces that a
 * realm's script touches, in a frame that is then thrown away.
 * @param {string} realmScript
 */
function rehearse(realmScript) {
  const frame = document.body.appendChild(document.createElement('iframe'));
  const scope = /** @type {any} */ (frame.contentWindow);
  scope.eval(realmScript);
  const families = ['sans-serif', 'serif', 'monospace', 'system-ui', 'Arial', 'Helvetica'];
  scope.document.body.innerHTML = families.map((family) => `<p style="font-family: ${family}">Text <b>bold</b> <i>italic</i></p>`).join('')
    + '<input value=a><input type=checkbox><button>b</button><select><option>c</select><svg><path d="M0 0h1"/></svg>';
  scope.document.body.getBoundingClientRect();
  frame.remove();
}
