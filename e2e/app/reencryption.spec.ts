import { scan } from "./harness/axe";
import { addSimulatedSite, addSite, identityOf } from "./harness/stock";
import { expect, test } from "./harness/test";

const SALES = "id,price,rate\n1,250,3\n2,-40,2\n3,0,9\n4,99,-1\n";
const SQL = "SELECT sum(a.price * b.rate) AS total FROM sales a JOIN sales b ON a.id = b.id";

test("an enclave is named to re-encrypt for a server, and multiplies two encrypted columns with it", async ({
  app,
  seed,
  machine,
  page,
}) => {
  const identity = await identityOf(seed);
  await addSite(seed, "cloud", (await machine.startOrdinaryWorker(identity)).url, { allowSimulated: false });
  await seed.call("verifySite", { name: "cloud" });
  await addSimulatedSite(seed, machine, "lab");
  await app.refresh();

  await app.chooseFiles(machine.file("sales.csv", SALES));
  await app.field("Sensitivity of id").getByRole("radio", { name: "Low" }).click();
  for (const column of ["price", "rate"]) {
    await app.button(`Facts of ${column}`).click();
    await page.getByRole("checkbox", { name: /^Required/ }).check();
    await page.getByRole("checkbox", { name: /^ElGamal/ }).check();
    await page.keyboard.press("Escape");
  }
  await app.dialog.getByRole("combobox", { name: "Site" }).selectOption("cloud");
  await app.dialog.getByRole("combobox", { name: "Protection" }).selectOption("ciphertext");
  await expect(app.dialog).toContainText("For multiplying");
  await app.button("Encrypt and import").click();
  await app.button("Done").click();

  await app.button("cloud ordinary").click();
  await app.field("Re-encrypt at").selectOption("lab");
  await expect(page.getByRole("main")).toContainText(/lab is sent the keys.*can read everything/);
  await scan(page, "site with a re-encryptor");

  await app.run(SQL);
  expect(await app.rows()).toEqual(["571"]);
  const enclave = app.disclosure.locator(".disclosure-part", { hasText: "re-encrypts for cloud" });
  await expect(enclave).toContainText("Its administrator can read everything");
  await expect(enclave).toContainText("Decrypt the values of sales.price, sales.rate");
  await expect(app.statusLine).toContainText("can read everything");
});
