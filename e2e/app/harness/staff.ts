export const PASSPHRASE = "nine quiet lanternfish";

/** Made-up people. The badges have leading zeros, and the salaries are money. */
export const STAFF_CSV = `id,full_name,ssn,email,badge,department,salary,hired
1,Imogen Okafor,900-12-3456,imogen@example.org,00417,Cardiology,91250.50,2019-03-04
2,Tomas Lindqvist,900-65-4321,tomas@example.org,00032,Cardiology,78400.10,2021-11-15
3,Priya Raman,900-22-8765,priya@example.org,01108,Oncology,102300.00,2016-07-01
4,Mateo Alvarez,900-48-1937,mateo@example.org,00756,Oncology,66950.25,2023-01-09
5,Hana Sato,900-73-5528,hana@example.org,00981,Radiology,84100.75,2020-09-21
`;

/** A month later: one has had a raise, one has left, and one has joined. */
export const STAFF_NEXT_CSV: string = STAFF_CSV.replace("78400.10", "81000.00").replace(
  /^5,.*/m,
  "6,Noor Haddad,900-31-7742,noor@example.org,01204,Radiology,72500.00,2026-02-02",
);

export const PAYROLL_SQL =
  "SELECT department, sum(salary) AS payroll FROM staff GROUP BY department ORDER BY department";

export const PAYROLL = [
  ["Cardiology", "169650.60"],
  ["Oncology", "169250.25"],
  ["Radiology", "84100.75"],
];

/** One more of them, as next month's file would have it. */
export const NEWCOMER_CSV = `id,full_name,ssn,email,badge,department,salary,hired
6,Noor Haddad,900-31-7742,noor@example.org,01200,Radiology,70000.25,2024-02-12
`;
