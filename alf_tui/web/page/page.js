// What textual-serve's script lacks on a phone: a text box, swipes, and coming back after a sleep.
"use strict";

const FIELD = "\x1b]7701;"; // from guest.py: the text of the field that has opened, or null
const SWIPE_PIXELS = 50; // a turn of the wheel moves three lines
const touch = matchMedia("(pointer: coarse)").matches;
const terminal = document.getElementById("terminal");
const form = document.getElementById("typing");
const box = form.querySelector("input");
let socket;

const size = innerWidth < 600 ? Math.round(innerWidth / 30) : 15; // a phone gets about 50 columns
terminal.dataset.fontSize = size;
terminal.dataset.sessionWebsocketUrl = new URL("ws", location.href).href.replace(/^http/, "ws");

// The script keeps its socket to itself.
window.WebSocket = class extends WebSocket {
  constructor(address) {
    super(address);
    socket = this;
    this.addEventListener("message", ({ data }) => {
      if (!touch || typeof data === "string") return;
      const text = new TextDecoder().decode(data);
      if (text.startsWith(FIELD)) offer(JSON.parse(text.slice(FIELD.length, -2)));
    });
  }

  send(data) {
    if (this.readyState === this.OPEN) super.send(data);
  }
};

function offer(text) {
  box.value = text ?? "";
  form.hidden = text === null;
  if (form.hidden) box.blur();
}

function press(keys) {
  socket.send(JSON.stringify(["stdin", keys]));
}

// All of it each time, since a phone's keyboard rewrites words. Pasted, so that it is never read as keys.
box.addEventListener("input", () => {
  const text = box.value.replace(/\p{Cc}/gu, " ");
  press(`\x15${text && `\x1b[200~${text}\x1b[201~`}`);
});
form.addEventListener("submit", (event) => {
  event.preventDefault();
  press("\r");
});

let swiped;
terminal.addEventListener("touchstart", ({ touches }) => (swiped = touches[0].clientY));
terminal.addEventListener("touchmove", (event) => {
  const { touches, target } = event;
  // Or the browser would begin a fling of its own, and spend the next tap on stopping that.
  if (touches.length === 1 && event.cancelable && visualViewport.scale === 1) event.preventDefault();
  const { clientX, clientY } = touches[0];
  while (touches.length === 1 && Math.abs(swiped - clientY) >= SWIPE_PIXELS) {
    const deltaY = Math.sign(swiped - clientY);
    const turn = { deltaY, deltaMode: WheelEvent.DOM_DELTA_LINE, clientX, clientY, bubbles: true };
    target.dispatchEvent(new WheelEvent("wheel", turn));
    swiped -= deltaY * SWIPE_PIXELS;
  }
});

document.querySelector("#closed button").addEventListener("click", () => location.reload());

// The terminal measures its cells once, so the font has to be there first.
const start = window.onload;
window.onload = async () => {
  await document.fonts.load(`${size}px "Roboto Mono"`).catch(() => {});
  start();
  const keys = terminal.querySelector("textarea");
  if (touch) keys.inputMode = "none"; // or every tap would raise the keyboard
  keys.focus();
};
