package monitor

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"net/http"
)

type healthResponse struct {
	Status string `json:"status"`
	Engine string `json:"engine"`
	Reason string `json:"reason,omitempty"`
}

// NewHealthHandler responds with 200, or with 503 once the GPU has failed, which requires a restart.
func NewHealthHandler(m *Monitor) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		w.Header().Set("Cache-Control", "no-store")
		response := healthResponse{Status: "ok", Engine: "cpu"}
		switch metrics := m.CollectMetrics(); {
		case metrics.GPUFailure != nil:
			response.Status, response.Reason = "degraded", "the GPU has failed: "+metrics.GPUFailure.Error()
			w.WriteHeader(http.StatusServiceUnavailable)
		case metrics.HasGPU:
			response.Engine = "gpu"
		}
		_ = json.MarshalEncode(jsontext.NewEncoder(w, jsontext.AllowInvalidUTF8(true)), response) // The client may have disconnected.
	})
}
