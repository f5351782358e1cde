import { describe, expect, test } from "vitest";
import { initFrom } from "./support.js";

const ROWS = "North,5,6\nSouth,7,8\n";
const TABLE = `region,a,b\n${ROWS}`;
const NOTES = "Notes\nProvisional\nSource: the office\nAll rights reserved\n";
const padded = (text) => text.replace(/^[^,\n]*(?=\n)/gm, "$&,,");

describe("the table is found", () => {
  test.each([
    ["notes that outnumber the rows", `${TABLE}\n${NOTES}`],
    ["the same, as a spreadsheet saves them", padded(`${TABLE}\n${NOTES}`)],
    ["notes above that outnumber the rows", `${NOTES}\n${TABLE}`],
    ["the same, as a spreadsheet saves them", padded(`${NOTES}${TABLE}`)],
    ["a title with commas", `Made by the lab,Sample A, on Monday, March 2 2026\n${TABLE}`],
    ["a title with as many commas as the header", `Sales, by region, in euros\n${TABLE}`],
    ["titles with commas", `Sales, net\nNorth, South, East, West\n\n${TABLE}`],
    ["labelled values", `Station,Oslo\nHeight,12\nOpened,1950-01-01\nKind,manual\nOwner,state\n\n${TABLE}`],
    ["comments", `# made by a, b, c\n# and d, e, f\n# or g, h, i\n${TABLE}`],
    ["numbered footnotes", `${TABLE}1 Provisional, may change\n2 Estimated\n`],
    ["footnotes with their number in a cell", `${TABLE},,\nNotes,,\n1,Figures are provisional,\n2,Revised in May,\n`],
    ["footnotes with commas", `${TABLE}\nFigures are rounded, so they may not add up, sorry\nSource: us, and others\n`],
    ["a total and notes", `${TABLE}Total,12,14\n\n* provisional figures\n${NOTES}`],
    ["words in any cells", `or,,so\n,we,\n${TABLE}Some,,\n,more words,\n,,here\n`],
    ["a trailer", `${TABLE}TRAILER,2\n`],
    ["a header on every page", "region,a,b\nNorth,5,6\n\nregion,a,b\nSouth,7,8\n"],
    ["a blank row between the rows", "region,a,b\n\nNorth,5,6\n\nSouth,7,8\n"],
  ])("%s", async (_, given) => {
    expect(await (await initFrom(given)).text()).toBe(TABLE);
  });

  test.each([
    [",Plan,Actual\nregion,Units,Units\n", "region,plan_units,actual_units"],
    ["region,Plan,Actual\n,Units,Units\n", "region,plan_units,actual_units"],
    ["Sales\n\n,Sales,\nregion,net,net %\n", "region,sales_net,sales_net_3"],
    ["region,Sales,\n,2025,2026\n", "region,sales_2025,sales_2026"],
    ["region,Mass,Length\n(name),(kg),(m)\n", "region_name,mass_kg,length_m"],
    [",Europe,\n,Plan,Actual\nregion,Units,Units\n", "region,plan_units,actual_units"],
    ["region,net,tax\n,$,-\n", "region,net,tax"],
    ["region,Plan,Actual\nname,Units,Units\n", "region_name,plan_units,actual_units"],
    ["", "column_1,column_2,column_3"],
    ["region,,b\n", "region,column_2,b"],
  ])("below the header %j", async (header, names) => {
    expect(await (await initFrom(header + ROWS)).text()).toBe(`${names}\n${ROWS}`);
  });

  test.each([
    ["a single row", "1,Ann,2.5\n"],
    ["years", "Ann,1990\nBo,1985\nCy,2001\n"],
    ["a row that counts up", "Ann,1,2,3\nBo,4,5,6\n"],
    ["codes", "A-17,Ann\nA-18,Bo\nA-19,Cy\n"],
    ["a first row with gaps", "1,,\n2,b,c\n3,d,e\n"],
    ["email addresses", "Ann,ann@example.com\nBo,bo@example.com\n"],
  ])("no header: %s", async (_, given) => {
    expect((await (await initFrom(given)).text()).replace(/^column_1.*\n/, "")).toBe(given);
  });

  test.each([
    ["a word in the first row of numbers", "name,score\nAnn,absent\nBo,5\nCy,6\n"],
    ["the same word in each number column", "name,a,b\nAnn,unknown,unknown\nBo,5,1\nCy,6,2\n"],
    ["a header that lacks a name, above text", "a,column_2,c\nx,y,z\nu,v,w\n", "a,,c\nx,y,z\nu,v,w\n"],
    ["sparse rows", "name,phone,note\nAnn,,\nBo,,late\nCy Young,,\n"],
    ["a last row with only a name, above a note", "n,v\nAnn,5\nBo Ek,\n", "n,v\nAnn,5\nBo Ek,\nSource: us,\n"],
    ["a column of names with commas", 'name\nAnn\n"Smith, Jo"\n"Doe, Al"\n', "name\nAnn\nSmith, Jo\nDoe, Al\n"],
    ["cells left off", "id,a,b\n1,,\n2,x,y\n3,x,\n", "id,a,b\n1\n2,x,y\n3,x\n"],
    [
      "a list with remarks",
      "name,column_2\nAnn,\nBo,\nCy,late\nDi,\nEd,new\n",
      "name,\nAnn,\nBo,\nCy,late\nDi,\nEd,new\n",
    ],
    ["numbers with remarks", "n,column_2\n5,\n6,late\n7,new\n", "n,\n5,\n6,late\n7,new\n"],
    ["numbered columns", "year,1,2,3,4,5,6\nlast,5,6,7,1,1,1\nthis,7,8,9,1,1,1\n"],
    ["rows without a value, after a gap", "n,v\na,5\nb,6\nc,\nd,\n", "n,v\na,5\nb,6\n\nc,\nd,\n"],
    ["numbers between spaces", "a,b\n1,2\n3,4\n", "a b\n1 2\n3 4\n"],
  ])("every row is kept: %s", async (_, read, given = read) => {
    expect(await (await initFrom(given)).text()).toBe(read);
  });
});

describe("what stands in the way is named", () => {
  const STACKED = "has more than one table: one starts in row 1, and another in row";
  test.each([
    [`${TABLE}\ncity,n\nOslo,1\nRome,2\n`, `${STACKED} 5`],
    [`${TABLE}\ncity,x,y\nOslo,1,2\nRome,2,3\n`, `${STACKED} 5`],
    [`${TABLE}city,w,x,y\nOslo,1,2,3\n`, `${STACKED} 4`],
    [`${TABLE}Last year\n${TABLE}`, `${STACKED} 5`],
    [`${TABLE}\ncode,meaning\nN,North\nS,South\n`, `${STACKED} 5`],
    [`code,n,\nx,1,\ny,,\n,,\n${TABLE}East,1,2\nWest,3,4\n`, `${STACKED} 5`],
    [`code,meaning\nN,North\nS,South\n\n${TABLE}`, `${STACKED} 5`],
    [`code,n,\nx,,\ny,,\n,,\n${TABLE}`, `${STACKED} 5`],
    [`code,n\nx,\ny,\n${TABLE}East,1,2\n`, `${STACKED} 4`],
    [`name,a,b\nAnn,absent,sick\n${ROWS}`, "two rows that could be its header"],
    ["Ann,Oslo\nAnn,Oslo\nBo,Rome\n", "--no-header"],
    [`Sales\n${ROWS}`, "no column names"],
    [`${TABLE}East,1,50,2\n`, "a number such as 12,50"],
    [`${TABLE}East, Far,1,2\n`, "If a value contains the delimiter"],
    ["region,a\n1,x,u\n2,y,v\n", "as every row does"],
    [`${TABLE}East,1`, "cut short"],
    [`${TABLE}Far\nEast,1,2\nWest,3,4\n`, "line break"],
    [`${TABLE}East;1;2\nWest,3,4\n`, 'uses the delimiter ";"'],
    [`${TABLE}The other regions:\nEast,1,2\nAnd the last:\nWest,3,4\n`, "a heading or a note"],
    ["n,day,v\n1,2026-10-13,5\n2,6\n3,2026-10-14,7\n4,8\n5,2026-10-15,9\n6,2026-10-16,1\n", "Add the missing cells"],
    [`${TABLE}East,1\nWest,3,4\n`, "Add the missing cells"],
  ])("%j", async (given, cause) => {
    const { message, remedy } = await initFrom(given).catch((error) => error);
    expect(`${message} ${remedy}`).toContain(cause);
  });

  test("--skip and --no-header decide", async () => {
    const text = async (given, options) => (await initFrom(given, options)).text();
    expect(await text(`code,meaning\nN,North\nS,South\n\n${TABLE}`, { skip: 4 })).toBe(TABLE);
    expect(await text(`name,a,b\nAnn,absent,sick\n${ROWS}`, { skip: 0 })).toBe(`name,a,b\nAnn,absent,sick\n${ROWS}`);
    expect(await text(`Sales\n${ROWS}`, { skip: 1 })).toBe(`column_1,column_2,column_3\n${ROWS}`);
    expect(await text("Ann,Oslo\nBo,Rome\n", { header: false })).toBe("column_1,column_2\nAnn,Oslo\nBo,Rome\n");
  });
});

describe("the next delivery is read whole, or blocked", () => {
  const MORE = `${TABLE}East,1,2\n`;
  test.each([
    [`Sales\n\n${TABLE}`, MORE, MORE],
    [`Sales, by region, in euros\n${TABLE}`, MORE],
    [`${TABLE}\n${NOTES}`, `${MORE}\nNotes\nFinal\n`, MORE],
    [`${TABLE}\n${NOTES}`, MORE],
    [`${TABLE}\n${NOTES}`, `${TABLE}\n${NOTES}East,1,2\n`],
    [`${TABLE}\n${NOTES}`, `${TABLE}Notes Ltd,1,2\n`],
    [`${TABLE}Total,12,14\n`, `${TABLE}Total,12,14\nEast,1,2\n`],
    [`${TABLE},12,14\n`, MORE],
    [`,Plan,Actual\nregion,Units,Units\n${ROWS}`, `region,Units,Units\n${ROWS}`],
  ])("%j, then %j", async (first, next, read) => {
    const { box, text } = await initFrom(first);
    box.write("t.csv", next);
    if (read) expect(await text()).toBe(read);
    else expect((await box.check()).status).toBe("blocked");
  });
});
