export default {
  // Everything is shown, and the context does not notice: the gate stays, and judges handles as before.
  "no-hiding": [
    {
      file: "src/core/view.ts",
      from: "shown = { handle, value,",
      to: "shown = { handle, value: item.value,",
    },
  ],
  "undeclared-keys-shown": [{ file: "src/core/view.ts", from: "showsAll || !part.hiddenKey", to: "true" }],
};
