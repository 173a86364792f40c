import style from "./page/frame.css?browser";
import script from "./page/frame.ts?browser";

// The host sets a policy too. This one holds where the host's is looser.
const POLICY = "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data:";

/** Free of content, because a model may read resources. */
export const frameHtml = (key: string) => `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${POLICY}">
<meta name="viewport" content="width=device-width">
<title>Sheepfold</title>
<style>${style}</style>
<main data-key="${key}"></main>
<script type="module">${script}</script>
</html>`;
