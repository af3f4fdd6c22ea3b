import { once } from "node:events";
import { connect, createServer, type AddressInfo, type Socket } from "node:net";

/** A TCP proxy to a worker that can hold its replies back, so that a test decides when a run ends. */
export class Valve {
  private allowance = Infinity;
  private readonly upstreams = new Set<Socket>();
  private readonly server = createServer((client) => this.relay(client));

  constructor(private readonly workerUrl: string) {}

  /** Returns the worker's URL by way of this proxy. */
  async listen(): Promise<string> {
    await once(this.server.listen(0, "127.0.0.1"), "listening");
    return Object.assign(new URL(this.workerUrl), { port: (this.server.address() as AddressInfo).port }).href;
  }

  holdAfter(bytes: number): void {
    this.allowance = bytes;
  }

  release(): void {
    this.allowance = Infinity;
    for (const upstream of this.upstreams) upstream.resume();
  }

  close(): void {
    for (const upstream of this.upstreams) upstream.destroy();
    this.server.close();
  }

  private relay(client: Socket): void {
    const upstream = connect(Number(new URL(this.workerUrl).port), "127.0.0.1");
    this.upstreams.add(upstream);
    client.pipe(upstream);
    upstream.on("data", (chunk: Buffer) => {
      client.write(chunk);
      this.allowance -= chunk.length;
      if (this.allowance <= 0) upstream.pause();
    });
    upstream.on("close", () => client.end());
    upstream.on("error", () => client.destroy());
    client.on("error", () => upstream.destroy());
  }
}
