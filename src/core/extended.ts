/**
 * `{ ...base, ...more }`, for code that every call runs. Where a spread is followed by a new key, Node 20 makes a new
 * hidden class each time, and all code that reads the object slows down. No key may come from outside the proxy.
 */
export const extended = <A extends object, B extends object>(base: A, more: B): Omit<A, keyof B> & B =>
  Object.assign({}, base, more);
