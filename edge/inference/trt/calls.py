"""TensorRT's two ways to run an engine: numbered bindings up to 8.4, and named tensors from 8.5 on."""

from typing import Any, Dict, List, Tuple, Union

Shape = Tuple[int, ...]


class NumberedBindings:
    def __init__(self, engine: Any, context: Any) -> None:
        self._context = context
        self._addresses: List[int] = []
        self.names = [engine.get_binding_name(index) for index in range(engine.num_bindings)]

    def set_input_shape(self, name: str, shape: Shape) -> None:
        self._context.set_binding_shape(self.names.index(name), shape)

    def shape_of(self, name: str) -> Shape:
        return tuple(self._context.get_binding_shape(self.names.index(name)))

    def bind(self, addresses: Dict[str, int]) -> None:
        self._addresses = [addresses[name] for name in self.names]

    def start(self, stream_handle: int) -> bool:
        return self._context.execute_async_v2(self._addresses, stream_handle)


class NamedTensors:
    def __init__(self, engine: Any, context: Any) -> None:
        self._context = context
        self.names = [engine.get_tensor_name(index) for index in range(engine.num_io_tensors)]

    def set_input_shape(self, name: str, shape: Shape) -> None:
        self._context.set_input_shape(name, shape)

    def shape_of(self, name: str) -> Shape:
        return tuple(self._context.get_tensor_shape(name))

    def bind(self, addresses: Dict[str, int]) -> None:
        for name in self.names:
            self._context.set_tensor_address(name, addresses[name])

    def start(self, stream_handle: int) -> bool:
        return self._context.execute_async_v3(stream_handle)


def calls_for(engine: Any, context: Any) -> Union[NamedTensors, NumberedBindings]:
    return (NamedTensors if hasattr(engine, "num_io_tensors") else NumberedBindings)(engine, context)
