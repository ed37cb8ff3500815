"""The published method, scaled down to a CPU: 16 frames, raw or as edges, through a full or a halved C3D."""

import cv2
import numpy as np
import torch
from torch import Tensor, nn

from edge.actions.names import ACTIONS
from edge.training.actions.views import random_view, reframed

FRAMES, BATCH = 16, 8
DRAWN_PX, SHOWN_PX = 112, 32  # edges are drawn at C3D's own size, and then shrunk
EDGE_WIDTHS = (0, 1, 3, 5)  # 0 for raw frames
STAGES, DENSE = ((64,), (128,), (256, 256), (512, 512), (512, 512)), 4096
# Of C3D's channels. Parameters go by the square of this.
SIZES = {"full": 1 / 8, "halved": 1 / 8 / 2**0.5}
VIEWS = 8


def c3d(inputs: int, share: float) -> nn.Sequential:
    """C3D's eight convolutions, five pools and three dense layers. Batch norm lets it learn from scratch."""
    layers: list[nn.Module] = []
    for stage, widths in enumerate(STAGES):
        for outputs in (round(width * share) for width in widths):
            layers += [
                nn.Conv3d(inputs, outputs, 3, padding=1, bias=False),
                nn.BatchNorm3d(outputs),
                nn.ReLU(),
            ]
            inputs = outputs
        layers.append(nn.MaxPool3d((2 if stage else 1, 2, 2)))
    layers.append(nn.Flatten())
    for outputs in [round(DENSE * share)] * 2:
        layers += [nn.Linear(inputs, outputs), nn.ReLU(), nn.Dropout(0.2)]
        inputs = outputs
    return nn.Sequential(*layers, nn.Linear(inputs, len(ACTIONS)))


def edges(frame: np.ndarray, width: int) -> np.ndarray:
    """Canny's, after stretching the contrast, since many clips are dark."""
    grey = cv2.equalizeHist(cv2.cvtColor(frame, cv2.COLOR_BGR2GRAY))
    return cv2.dilate(
        cv2.Canny(cv2.GaussianBlur(grey, (5, 5), 0), 80, 160), np.ones((width, width), np.uint8)
    )


def inputs_of(footage: list[np.ndarray], seed: int = 0) -> dict[int, Tensor]:
    """For each edge width, bytes (clips, 1 + VIEWS, channels, FRAMES, height, width). View 0 is plain."""
    random, shown = np.random.default_rng(seed), {width: [] for width in EDGE_WIDTHS}  # type: ignore[var-annotated]
    for frames in footage:
        plain = reframed(frames[np.arange(FRAMES) * len(frames) // FRAMES], 1, DRAWN_PX)
        views = [plain, *(random_view(frames, FRAMES, DRAWN_PX, random) for _ in range(VIEWS))]
        for width, clips in shown.items():
            clips.append([np.stack([_shown(frame, width) for frame in view]) for view in views])
    return {
        width: torch.from_numpy(np.array(clips)).permute(0, 1, 5, 2, 3, 4) for width, clips in shown.items()
    }


def learn_and_guess(
    known: Tensor, labels: np.ndarray, unseen: Tensor, share: float, epochs: int
) -> np.ndarray:
    """Trains a new network on the `known` clips, and gives its action for each `unseen` one."""
    torch.manual_seed(0)
    network, targets = c3d(known.shape[2], share), torch.from_numpy(labels)
    network.to(memory_format=torch.channels_last_3d)  # type: ignore[call-overload]
    steps = max(len(known) // BATCH, 1)
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.05, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 4e-3, total_steps=epochs * steps)
    for _ in range(epochs):
        for rows in torch.randperm(len(known)).split(BATCH)[:steps]:
            clips = known[rows, torch.randint(known.shape[1], rows.shape)]
            optimiser.zero_grad()
            nn.functional.cross_entropy(network(clips / 255 - 0.5), targets[rows]).backward()
            optimiser.step()
            schedule.step()
    with torch.no_grad():
        return network.eval()(unseen[:, 0] / 255 - 0.5).argmax(1).numpy()


def _shown(frame: np.ndarray, edge_width: int) -> np.ndarray:
    drawn = edges(frame, edge_width) if edge_width else frame
    return np.atleast_3d(cv2.resize(drawn, (SHOWN_PX, SHOWN_PX), interpolation=cv2.INTER_AREA))
