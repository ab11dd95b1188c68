// The thread in which the compiler runs. `lib.rs` is the other side of the buffer.

/**
 * @typedef {object} Exports
 * @property {WebAssembly.Memory} memory
 * @property {(length: number) => void} resize_buffer
 * @property {() => number} buffer_start
 * @property {() => number} buffer_length
 * @property {() => void} work
 */

/** @type {Exports | undefined} */
let compiler;

/** @param {Exports} it */
const bufferOf = (it) => new Uint8Array(it.memory.buffer, it.buffer_start(), it.buffer_length());

/** @param {Exports} it @param {unknown} error */
function causeOf(it, error) {
  if (!(error instanceof WebAssembly.RuntimeError)) return "The text is nested too deeply for this browser.";
  const panic = new TextDecoder().decode(bufferOf(it));
  if (!panic) return "The compiler ran out of memory. The text, or what it builds, is too large for the playground.";
  return `The compiler has a bug, which this text meets. Please report it with the link.\n${panic}`;
}

/** @param {MessageEvent<{ module: WebAssembly.Module, job: Job }>} event */
self.onmessage = ({ data: { module, job } }) => {
  compiler ??= /** @type {Exports} */ (/** @type {unknown} */ (new WebAssembly.Instance(module).exports));
  // JSON may escape half of a character, which Rust would refuse.
  const whole = (/** @type {string} */ _, /** @type {unknown} */ it) =>
    typeof it === "string" ? it.replace(/\p{Surrogate}/gu, "\ufffd") : it;
  const bytes = new TextEncoder().encode(JSON.stringify(job, whole));
  compiler.resize_buffer(bytes.length);
  bufferOf(compiler).set(bytes);
  try {
    compiler.work();
  } catch (error) {
    const crashed = compiler;
    // A trap leaves its memory in disorder.
    compiler = undefined;
    return postMessage(JSON.stringify({ failure: causeOf(crashed, error) }));
  }
  postMessage(new TextDecoder().decode(bufferOf(compiler)));
};
