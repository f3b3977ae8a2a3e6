/**
 * Fills a document with the kinds of text and controls that most pages have.
 */
function showSample() {
  const fonts = ['sans-serif', 'serif', 'monospace', 'system-ui', 'Arial', 'Helvetica'];
  document.body.innerHTML = `<h1>Sample</h1><label>Name <input></label><ul><li><a href="#">Link</a></ul><button id="go">Go</button>`
    + fonts.map((font) => `<p style="font-family: ${font}">Text <b>bold</b></p>`).join('');
  return document.body.offsetHeight;
}
