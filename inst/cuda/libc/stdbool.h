// Stands in for the host's header, which NVRTC lacks.
#pragma once

// bool, true and false are keywords.
