// Cuts windows out of a BGR picture into a network's input tensor. It is the twin of cut() in ../windows.py.
// One thread writes the three channels of one input pixel; blockIdx.z picks the window.

extern "C" __global__ void cut_windows(
    const unsigned char *picture, int picture_width, int picture_height,
    const float *windows, float *tensor, int width, int height,
    int to_rgb, float padding,
    float mean0, float mean1, float mean2, float std0, float std1, float std2)
{
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= width || y >= height) return;

    const float *window = windows + 3 * blockIdx.z;
    float source_x = window[0] + (x + 0.5f) * window[2] - 0.5f;
    float source_y = window[1] + (y + 0.5f) * window[2] - 0.5f;
    int left = floorf(source_x), top = floorf(source_y);

    float colour[3] = {0, 0, 0};
    for (int row = top; row <= top + 1; row++) {
        for (int column = left; column <= left + 1; column++) {
            float weight = (1 - fabsf(source_x - column)) * (1 - fabsf(source_y - row));
            bool inside = column >= 0 && column < picture_width && row >= 0 && row < picture_height;
            for (int c = 0; c < 3; c++)
                colour[c] += weight * (inside ? picture[3 * (row * picture_width + column) + c] : padding);
        }
    }

    int plane = width * height;
    float *pixel = tensor + 3 * plane * blockIdx.z + y * width + x;
    pixel[0] = ((to_rgb ? colour[2] : colour[0]) - mean0) / std0;
    pixel[plane] = (colour[1] - mean1) / std1;
    pixel[2 * plane] = ((to_rgb ? colour[0] : colour[2]) - mean2) / std2;
}
