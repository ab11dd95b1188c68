// Stands in for Node.js's `stream/web`, which the unpacker imports.

export const { ReadableStream } = globalThis;
