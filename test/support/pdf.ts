/** A PDF with one text on each page. */
export function pdfOf(...pages) {
  const font = "/Resources << /Font << /F << /Type /Font /Subtype /Type1 /BaseFont /Helvetica >> >> >>";
  const objects = [
    "<< /Type /Catalog /Pages 2 0 R >>",
    `<< /Type /Pages /Count ${pages.length} /Kids [${pages.map((_, n) => `${3 + 2 * n} 0 R`).join(" ")}] >>`,
    ...pages.flatMap((text, n) => {
      const stream = `BT /F 12 Tf 16 TL 50 700 Td (${text.replaceAll("\n", ") Tj T* (")}) Tj ET`;
      return [
        `<< /Type /Page /Parent 2 0 R /MediaBox [0 0 612 792] ${font} /Contents ${4 + 2 * n} 0 R >>`,
        `<< /Length ${stream.length} >>\nstream\n${stream}\nendstream`,
      ];
    }),
  ];
  const body = objects.map((it, n) => `${n + 1} 0 obj\n${it}\nendobj\n`).join("");
  return Buffer.from(`%PDF-1.4\n${body}trailer\n<< /Root 1 0 R >>\n%%EOF\n`);
}
