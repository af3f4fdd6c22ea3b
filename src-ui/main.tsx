import "./design/base.css";
import { QueryClientProvider } from "@tanstack/react-query";
import { StrictMode } from "react";
import { createRoot } from "react-dom/client";
import { cache } from "./backend/queries";
import { Boundary } from "./design/Boundary";
import { followTheme } from "./design/theme";
import { Gate } from "./workspace/Gate";

followTheme();

createRoot(document.getElementById("root")!).render(
  <StrictMode>
    <QueryClientProvider client={cache}>
      <Boundary>
        <Gate />
      </Boundary>
    </QueryClientProvider>
  </StrictMode>,
);
