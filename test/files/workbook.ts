import { strToU8, zipSync } from "fflate";

/** Text, a number, a number in one of `formats`, or a cell's XML after its reference. */
export type TestCell =
  string | number | [stored: number | string, format: keyof typeof formats] | { xml: string };

const formats = {
  percent: 10,
  quotedPercent: 164,
  padded: 165,
  date: 14,
  dateTime: 166,
  inWan: 167,
  asWan: 168,
};
const styles = `<styleSheet><numFmts>
  <numFmt numFmtId="164" formatCode="0.00&quot;%&quot;"/><numFmt numFmtId="165" formatCode="000"/>
  <numFmt numFmtId="166" formatCode="yyyy&quot;年&quot;m&quot;月&quot;d&quot;日&quot;\\ h:mm"/>
  <numFmt numFmtId="167" formatCode="0&quot;万&quot;"/><numFmt numFmtId="168" formatCode="0\\.0,&quot;万&quot;"/></numFmts>
  <cellStyleXfs><xf numFmtId="9"/></cellStyleXfs>
  <cellXfs><xf numFmtId="0"/>${Object.values(formats)
    .map((id) => `<xf numFmtId="${id}"/>`)
    .join("")}</cellXfs></styleSheet>`;

export interface TestSheet {
  rows: TestCell[][];
  hidden?: boolean;
  /** XML after the rows. */
  after?: string;
}

export function workbook(sheets: TestSheet[], properties = ""): Uint8Array {
  const strings: string[] = [];
  const cellXml = (cell: TestCell) => {
    if (cell === "") return "/>";
    if (typeof cell === "string") return `t="s"><v>${strings.push(cell) - 1}</v></c>`;
    if (typeof cell === "number") return `><v>${cell}</v></c>`;
    if (Array.isArray(cell)) return `s="${Object.keys(formats).indexOf(cell[1]) + 1}"><v>${cell[0]}</v></c>`;
    return `${cell.xml}</c>`;
  };
  const rowXml = (cells: TestCell[], row: number) =>
    `<row r="${row + 1}">${cells.map((cell, column) => `<c r="${String.fromCharCode(65 + column)}${row + 1}" ${cellXml(cell)}`).join("")}</row>`;
  const link = (id: string, type: string) =>
    `<Relationship Id="${id}" Type="relationships/${type}" Target="${id}.xml"/>`;

  const parts: Record<string, string> = {};
  for (const [index, { rows, after = "" }] of sheets.entries())
    parts[`xl/s${index}.xml`] =
      `<worksheet><sheetData>${rows.map(rowXml).join("")}</sheetData>${after}</worksheet>`;
  const names = sheets.map(
    ({ hidden }, index) => `<sheet ${hidden ? 'state="hidden" ' : ""}r:id="s${index}"/>`,
  );
  const links = [
    link("styles", "styles"),
    link("strings", "sharedStrings"),
    ...sheets.map((_, index) => link(`s${index}`, "worksheet")),
  ];
  parts["xl/workbook.xml"] =
    `<workbook><workbookPr ${properties}/><sheets>${names.join("")}</sheets></workbook>`;
  parts["xl/_rels/workbook.xml.rels"] = `<Relationships>${links.join("")}</Relationships>`;
  parts["xl/styles.xml"] = styles;
  parts["xl/strings.xml"] = `<sst>${strings.map((text) => `<si><t>${text}</t></si>`).join("")}</sst>`;
  return zipSync(Object.fromEntries(Object.entries(parts).map(([path, xml]) => [path, strToU8(xml)])), {
    level: 1,
  });
}
