/**
 * Lets xterm.js draw under a policy with no 'unsafe-inline'. It makes style sheets, which need the nonce, and
 * sets its spans' style attribute, which the policy allows only through the object model.
 */
const nonce = document.querySelector<HTMLMetaElement>("meta[property=csp-nonce]")?.nonce;
const createElement = document.createElement.bind(document);

document.createElement = (tag: string, options?: ElementCreationOptions) => {
  const element = createElement(tag, options);
  if (tag === "style") element.nonce = nonce;
  return element;
};

HTMLSpanElement.prototype.setAttribute = function (name, value) {
  if (name === "style") this.style.cssText = value;
  else Element.prototype.setAttribute.call(this, name, value);
};
