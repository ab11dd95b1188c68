// The compiler as the page sees it: one job at a time, in a worker that is replaced if it takes too long.

import { XzReadableStream } from "xz-decompress";

/** In milliseconds. */
const TIME_LIMIT = 10_000;
/** A job that is no longer wanted may run this much longer. Most end sooner than a new worker could start. */
const GRACE = 150;

/** @typedef {{ job: Job, resolve: (reply: Reply) => void }} Request */

export class Compiler {
  #module;
  /** From memory, so that a new worker needs no network. */
  #code = URL.createObjectURL(new Blob([WORKER_CODE], { type: "text/javascript" }));
  /** @type {Worker | undefined} */
  #worker;
  /** The first one is running. @type {Request[]} */
  #queue = [];
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  #alarm;

  /** @param {WebAssembly.Module} module */
  constructor(module) {
    this.#module = module;
  }

  /** The module is packed by xz, which leaves a third less than a web server would, if it compresses at all. @param {URL} address */
  static async load(address) {
    const response = await fetch(address);
    if (!response.ok || !response.body) throw new Error(`the server answered ${response.status}`);
    const bytes = new XzReadableStream(response.body);
    const headers = { "Content-Type": "application/wasm" };
    return new Compiler(await WebAssembly.compileStreaming(new Response(bytes, { headers })));
  }

  /** @param {Job} job @returns {Promise<Reply>} */
  ask(job) {
    return new Promise((resolve) => {
      this.#queue.push({ job, resolve });
      if (this.#queue.length === 1) this.#start();
    });
  }

  /** Those who wait for these jobs never hear of them again. @param {(job: Job) => boolean} isStale */
  drop(isStale) {
    const [running, ...waiting] = this.#queue;
    if (!running) return;
    this.#queue = [running, ...waiting.filter((it) => !isStale(it.job))];
    if (!isStale(running.job) || running.resolve === ignore) return;
    running.resolve = ignore;
    this.#giveUpAfter(GRACE);
  }

  #start() {
    if (!this.#worker) {
      this.#worker = new Worker(this.#code);
      this.#worker.onmessage = ({ data }) => this.#finish(JSON.parse(data));
      this.#worker.onerror = (event) => {
        event.preventDefault();
        this.#abandon(`The compiler could not run. ${event.message ?? ""}`);
      };
    }
    this.#worker.postMessage({ module: this.#module, job: this.#queue[0].job });
    this.#giveUpAfter(TIME_LIMIT);
  }

  /** @param {number} time */
  #giveUpAfter(time) {
    clearTimeout(this.#alarm);
    this.#alarm = setTimeout(() => this.#abandon(`This was stopped after ${TIME_LIMIT / 1000} seconds.`), time);
  }

  /** @param {string} failure */
  #abandon(failure) {
    if (this.#worker) this.#worker.onmessage = null;
    this.#worker?.terminate();
    this.#worker = undefined;
    this.#finish({ failure });
  }

  /** @param {Reply} reply */
  #finish(reply) {
    clearTimeout(this.#alarm);
    this.#queue.shift()?.resolve(reply);
    if (this.#queue.length > 0) this.#start();
  }
}

function ignore() {}
