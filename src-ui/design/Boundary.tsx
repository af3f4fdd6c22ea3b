import { Component, type ReactNode } from "react";
import { Failed } from "./states";

/** Keeps a fault in one view from blanking the others. */
export class Boundary extends Component<{ children: ReactNode }, { error: unknown }> {
  override state = { error: null };

  static getDerivedStateFromError(error: unknown): { error: unknown } {
    return { error };
  }

  override render(): ReactNode {
    if (!this.state.error) return this.props.children;
    return (
      <Failed title="This view cannot be shown" error={this.state.error} retry={() => this.setState({ error: null })} />
    );
  }
}
