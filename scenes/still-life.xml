<!-- builtin:still-life. A subject for the light stage. Its own light is a white sky. -->
<scene version="3.0.0">
  <integrator type="path"><integer name="max_depth" value="4"/></integrator>

  <sensor type="perspective">
    <float name="fov" value="28"/>
    <transform name="to_world"><lookat origin="0, 1.7, 5" target="0, 0.45, 0" up="0, 1, 0"/></transform>
    <film type="hdrfilm">
      <integer name="width" value="512"/>
      <integer name="height" value="512"/>
      <rfilter type="box"/>
    </film>
  </sensor>

  <emitter type="constant"/>

  <shape type="disk" id="table">
    <transform name="to_world"><scale value="1.22"/><rotate x="1" angle="-90"/></transform>
    <bsdf type="diffuse"><rgb name="reflectance" value="0.6, 0.58, 0.55"/></bsdf>
  </shape>

  <shape type="cube" id="block">
    <transform name="to_world"><scale x="0.28" y="0.36" z="0.28"/><rotate y="1" angle="35"/><translate x="0.3" y="0.36" z="-0.4"/></transform>
    <bsdf type="diffuse"><rgb name="reflectance" value="0.82, 0.8, 0.76"/></bsdf>
  </shape>

  <shape type="sphere" id="copper_ball">
    <point name="center" x="0.3" y="1.03" z="-0.4"/>
    <float name="radius" value="0.31"/>
    <bsdf type="roughconductor">
      <string name="material" value="Cu"/>
      <string name="distribution" value="ggx"/>
      <float name="alpha" value="0.3"/>
    </bsdf>
  </shape>

  <shape type="sphere" id="beach_ball">
    <transform name="to_world"><scale value="0.4"/><rotate x="1" angle="-55"/><rotate y="1" angle="-30"/><translate x="-0.5" y="0.4" z="0.15"/></transform>
    <bsdf type="roughplastic">
      <string name="distribution" value="ggx"/>
      <float name="alpha" value="0.25"/>
      <texture type="checkerboard" name="diffuse_reflectance">
        <rgb name="color0" value="0.85, 0.85, 0.8"/>
        <rgb name="color1" value="0.75, 0.08, 0.06"/>
        <transform name="to_uv"><scale x="4" y="0.49"/></transform>
      </texture>
    </bsdf>
  </shape>

  <shape type="sphere" id="jade_ball">
    <point name="center" x="0.42" y="0.2" z="0.55"/>
    <float name="radius" value="0.2"/>
    <bsdf type="roughplastic">
      <string name="distribution" value="ggx"/>
      <float name="alpha" value="0.2"/>
      <rgb name="diffuse_reflectance" value="0.1, 0.55, 0.4"/>
    </bsdf>
  </shape>
</scene>
