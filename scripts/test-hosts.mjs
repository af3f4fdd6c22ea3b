// npm run test:hosts: a pool on three hosts, each a network namespace, with a bucket, a death and a partition.
import { buildEngine, cargo, quick } from "./steps/cargo.mjs";
import { installSeaweed } from "./steps/seaweed.mjs";
import { fail } from "./steps/shell.mjs";
import { compiler, install, networkTools } from "./steps/system.mjs";

if (process.platform !== "linux") fail("this test needs Linux's network namespaces.");
process.env.PATH += ":/usr/sbin:/sbin";
install([compiler, networkTools]);
buildEngine(quick);
cargo(["test", "--workspace", "--locked", "--test", "engine", "--", "--ignored", "hosts::"], {
  HADAL_WEED: installSeaweed(),
});
